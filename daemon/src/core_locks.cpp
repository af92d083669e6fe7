#include "core_locks.hpp"

#include <fcntl.h>
#include <sys/file.h>

#include <cerrno>

namespace counters::service {

std::optional<Descriptor> try_lock_core(const engine::Path& root, const Core& core) {
  Descriptor directory(open(engine::cpu_directory(root, core.cpus.front()).c_str(),
                            O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory && (errno == EMFILE || errno == ENFILE)) return std::nullopt;
  if (directory && flock(directory.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    return std::nullopt;
  }
  return directory;
}

}  // namespace counters::service
