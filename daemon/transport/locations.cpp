#include "daemon/transport/locations.hpp"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <optional>
#include <thread>

namespace counters::service {
namespace {

/// The XDG specification says to ignore relative paths.
std::optional<std::filesystem::path> directory_variable(const char* name) {
  const char* value = getenv(name);
  if (value == nullptr || value[0] != '/') return std::nullopt;
  return value;
}

std::filesystem::path home_directory() {
  if (auto home = directory_variable("HOME")) return *home;
  const passwd* account = getpwuid(geteuid());
  return account != nullptr ? account->pw_dir : "/";
}

}  // namespace

std::filesystem::path default_state_dir() {
  return directory_variable("XDG_STATE_HOME").value_or(home_directory() / ".local/state") /
         "counters";
}

std::filesystem::path cache_dir() {
  return directory_variable("XDG_CACHE_HOME").value_or(home_directory() / ".cache") / "counters";
}

std::filesystem::path user_socket() {
  const auto runtime = directory_variable("XDG_RUNTIME_DIR");
  return (runtime ? *runtime / "counters" : default_state_dir()) / "countersd.sock";
}

std::filesystem::path store_path(const std::filesystem::path& state_dir) {
  return state_dir / "runs.db";
}

int make_directories(const std::filesystem::path& directory, mode_t mode) {
  std::filesystem::path made;
  for (const std::filesystem::path& part : directory) {
    made /= part;
    if (access(made.c_str(), F_OK) == 0) continue;
    if (mkdir(made.c_str(), mode) == 0) {
      chmod(made.c_str(), mode);  // Whatever the umask.
    } else if (errno != EEXIST) {
      return errno;
    }
  }
  return 0;
}

Descriptor lock_directory(const std::filesystem::path& directory) {
  Descriptor opened(open(directory.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for (int attempt = 0; opened && attempt < 1000; ++attempt) {
    if (flock(opened.get(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) break;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return opened;
}

}  // namespace counters::service
