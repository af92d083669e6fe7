#include "engine/process/temporary_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "base/failure.hpp"

namespace counters::engine {
namespace {

constexpr std::string_view kFolderPattern = "counters-work-XXXXXX";

/// Closed if another process has the lock, or the folder is gone or is not this user's own.
Descriptor lock_own_folder(const Path& folder) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
  struct stat status {};
  const bool is_locked =
      opened && flock(opened.get(), LOCK_EX | LOCK_NB) == 0 && fstat(opened.get(), &status) == 0;
  return is_locked && status.st_uid == geteuid() && status.st_nlink > 0 ? std::move(opened)
                                                                        : Descriptor();
}

void remove_abandoned_folders(const Path& parent) {
  std::error_code error;
  for (std::filesystem::directory_iterator entry(parent, error); entry != end(entry);
       entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (name.size() != kFolderPattern.size() ||
        !name.starts_with(kFolderPattern.substr(0, kFolderPattern.find('X'))))
      continue;
    if (const Descriptor lock = lock_own_folder(entry->path())) remove_folder(entry->path());
  }
}

Path usual_parent() {
  const char* chosen = getenv("TMPDIR");
  return absolute(Path(chosen != nullptr && *chosen != '\0' ? chosen : "/tmp"));
}

}  // namespace

// A build may leave folders that are not writable, as Go's module cache does.
void remove_folder(const Path& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  remove_all(folder, error);
  if (!error) return;
  for (fs::recursive_directory_iterator entry(folder, error); entry != end(entry);
       entry.increment(error)) {
    if (is_directory(entry->symlink_status(error)))
      permissions(entry->path(), fs::perms::owner_all, fs::perm_options::add, error);
  }
  remove_all(folder, error);
}

TemporaryFolder::TemporaryFolder() : TemporaryFolder(usual_parent()) {}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  constexpr int kAttempts = 3;
  remove_abandoned_folders(parent);
  // Until it is locked, another process may take the new folder for an abandoned one. A file system
  // without locks never grants one, and there nothing counts as abandoned.
  for (int attempt = 0; attempt < kAttempts && !lock_; ++attempt) {
    if (!path_.empty()) rmdir(path_.c_str());
    std::string name = parent / kFolderPattern;
    if (mkdtemp(name.data()) == nullptr) {
      throw Failure(Failure::kInternal, "cannot make a folder in {}: {}; set TMPDIR to another",
                    parent.string(), errno_text());
    }
    path_ = name;
    lock_ = lock_own_folder(path_);
  }
}

TemporaryFolder::~TemporaryFolder() { remove_folder(path_); }

}  // namespace counters::engine
