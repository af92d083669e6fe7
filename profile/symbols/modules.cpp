#include "profile/symbols/modules.hpp"

#include <sys/stat.h>

#include "base/failure.hpp"

namespace counters::profile {

Module& Modules::named(const std::string& name) {
  return modules_.try_emplace({name, ""}, name).first->second;
}

Module& Modules::of_file(const std::string& path, OpenedFile file) {
  std::unique_ptr<ElfFile> elf = ElfFile::open(std::move(file));
  struct stat status {};
  if (!elf || fstat(elf->descriptor(), &status) != 0) return named(path);
  const std::string identity = elf->identity();
  const std::pair inode(status.st_dev, status.st_ino);
  if (const auto held = held_identities_.find(inode);
      held != held_identities_.end() && held->second != identity) {
    throw Failure(Failure::kWorkload,
                  "{} changes between executions; give each side a file of its own", path);
  }
  const auto [known, is_new] = modules_.try_emplace({path, identity}, path, std::move(elf));
  if (is_new) held_identities_[inode] = identity;
  return known->second;
}

}  // namespace counters::profile
