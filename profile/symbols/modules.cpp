#include "profile/symbols/modules.hpp"

#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>

#include "base/failure.hpp"
#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

Descriptor copy_in_memory(const Descriptor& file) {
  Descriptor copy(memfd_create("module", MFD_CLOEXEC));
  off_t offset = 0;
  ssize_t sent = 1;
  while (sent > 0) sent = sendfile(copy.get(), file.get(), &offset, 1 << 30);
  return sent == 0 ? std::move(copy) : Descriptor();
}

}  // namespace

Module& Modules::named(const std::string& name) {
  return modules_.try_emplace({name, ""}, name).first->second;
}

Module& Modules::of_file(const std::string& path, OpenedFile file) {
  constexpr off_t kLargestCopy = 512 << 20;
  struct stat status {};
  if (fstat(file.descriptor.get(), &status) != 0) return named(path);
  Known& known = known_files_[{status.st_dev, status.st_ino, path}];
  const std::tuple version(status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
  if (known.module != nullptr && known.version == version) return *known.module;

  const bool is_copied =
      path.starts_with('/') && !engine::is_of_system(path) && status.st_size <= kLargestCopy;
  if (is_copied) file.descriptor = copy_in_memory(file.descriptor);
  std::unique_ptr<ElfFile> elf = ElfFile::open(std::move(file));
  if (!elf) return named(path);
  const Key key(path, elf->identity(!is_copied));
  const auto [entry, is_new] = modules_.try_emplace(key, path, std::move(elf));
  if (known.is_read_in_place && known.module != &entry->second) {
    throw Failure(Failure::kWorkload,
                  "{} changes between executions; give each side a file of its own", path);
  }
  known = {version, &entry->second, known.is_read_in_place || (is_new && !is_copied)};
  return entry->second;
}

}  // namespace counters::profile
