#include "client/remote/sent_folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <map>

#include "base/failure.hpp"
#include "daemon/transport/locations.hpp"
#include "engine/process/temporary_folder.hpp"
#include "experiments/elsewhere/parcel.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::client {
namespace {

using FileClock = std::filesystem::file_time_type::clock;

constexpr std::chrono::days kKeptFor{7};
constexpr std::chrono::hours kSurelyUnused{1};
constexpr std::uintmax_t kMostKeptBytes = std::uintmax_t{10} << 30;

Descriptor try_lock(const engine::Path& folder) {
  Descriptor opened(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  return flock(opened.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(opened) : Descriptor();
}

/// A file's time is that of its last use.
void clear_old(const engine::Path& folders, const engine::Path& files) {
  std::error_code gone;
  for (const auto& folder : std::filesystem::directory_iterator(folders, gone)) {
    if (folder.last_write_time(gone) < FileClock::now() - kKeptFor && !gone && try_lock(folder))
      engine::remove_folder(folder);
  }
  std::multimap<FileClock::duration, std::filesystem::directory_entry> by_age;
  for (const auto& file : std::filesystem::directory_iterator(files, gone)) {
    if (const auto used = file.last_write_time(gone); !gone)
      by_age.emplace(FileClock::now() - used, file);
  }
  std::uintmax_t bytes = 0;
  for (const auto& [age, file] : by_age) {
    if (const std::uintmax_t size = file.file_size(gone); !gone) bytes += size;
    if (age > kKeptFor || (bytes > kMostKeptBytes && age > kSurelyUnused))
      remove(file.path(), gone);
  }
}

}  // namespace

SentFolder::SentFolder() : files_(service::cache_dir() / "sent/files") {
  const engine::Path folders = files_.parent_path() / "folders";
  clear_old(folders, files_);
  path_ = folders / random_id().substr(0, 16);
  for (const engine::Path& each : {files_, path_}) {
    if (const int error = service::make_directories(each))
      throw Failure(Failure::kInternal, "cannot make {}: {}; set XDG_CACHE_HOME there",
                    each.string(), errno_text(error));
  }
  path_ = canonical(path_);
  lock_ = try_lock(path_);
}

SentFolder::~SentFolder() {
  std::error_code missing;
  remove(files_ / path_.filename(), missing);
  if (!is_kept_) engine::remove_folder(path_);
}

std::vector<std::string> SentFolder::expect(const remote::Manifest& manifest) {
  for (const remote::Manifest::Entry& entry : manifest.entries()) {
    if (!entry.has_digest()) continue;
    if (!is_run_id(entry.digest())) throw Failure(Failure::kInvalid, "a file's digest is damaged");
    std::error_code missing;
    last_write_time(files_ / entry.digest(), FileClock::now(), missing);
    if (missing) expected_.insert(entry.digest());
  }
  return {expected_.begin(), expected_.end()};
}

void SentFolder::take(const remote::Order::Piece& piece) {
  if (!expected_.contains(piece.digest()))
    throw Failure(Failure::kInvalid, "a file came that was not asked for");
  const engine::Path draft = files_ / path_.filename();
  if (!draft_.is_open()) draft_.open(draft, std::ios::binary);
  draft_ << piece.data();
  if (piece.last()) draft_.close();
  if (!draft_ || (piece.last() && rename(draft.c_str(), (files_ / piece.digest()).c_str()) != 0))
    throw Failure(Failure::kInternal, "cannot write to {}: {}", files_.string(), errno_text());
  if (piece.last()) expected_.erase(piece.digest());
}

void SentFolder::unpack(const remote::Manifest& manifest) const {
  experiments::unpack(manifest, path_, [&](const std::string& digest) { return files_ / digest; });
}

}  // namespace counters::client
