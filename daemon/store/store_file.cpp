#include "daemon/store/store_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <random>

#include "base/failure.hpp"
#include "daemon/transport/locations.hpp"

namespace counters::service {
namespace {

constexpr std::int64_t kApplicationId = 0x434e5452;  // "CNTR"

constexpr char kTables[] = R"(
  CREATE TABLE runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    uid INTEGER NOT NULL,
    submitted_us INTEGER NOT NULL,
    state INTEGER NOT NULL,
    label TEXT NOT NULL,
    holder INTEGER NOT NULL,
    resumable INTEGER NOT NULL,
    cancelling INTEGER NOT NULL DEFAULT 0,
    summary BLOB NOT NULL);
  CREATE INDEX runs_by_time ON runs (submitted_us);
  CREATE INDEX runs_by_uid ON runs (uid, submitted_us);
  CREATE INDEX runs_by_label ON runs (label, submitted_us);
  CREATE INDEX runs_by_state ON runs (state, submitted_us);
  CREATE TABLE run_data (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    data BLOB NOT NULL);
  CREATE TABLE case_names (
    number INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE);
  CREATE TABLE cases (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    name INTEGER NOT NULL REFERENCES case_names,
    PRIMARY KEY (run, name)) WITHOUT ROWID;
  CREATE INDEX cases_by_name ON cases (name);
  CREATE TABLE case_keys (
    number INTEGER PRIMARY KEY,
    uid INTEGER NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    UNIQUE (uid, key));
  CREATE INDEX case_keys_by_name ON case_keys (uid, name);
  CREATE TABLE case_summaries (
    key INTEGER NOT NULL REFERENCES case_keys ON DELETE CASCADE,
    submitted_us INTEGER NOT NULL,
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    summary BLOB NOT NULL,
    PRIMARY KEY (key, submitted_us, run)) WITHOUT ROWID;
  CREATE INDEX case_summaries_by_run ON case_summaries (run);
)";

/// Throws for a database that is not ours to change. Returns 0 for an empty one.
std::int64_t check_format(const Database& database, const std::filesystem::path& file) {
  const std::int64_t format = database.query_integer("PRAGMA user_version");
  const std::int64_t application = database.query_integer("PRAGMA application_id");
  const bool is_empty =
      format == 0 && application == 0 && database.query_integer("PRAGMA schema_version") == 0;
  if (!is_empty && application != kApplicationId) {
    throw Failure(Failure::kStore, "{} is another program's database; choose another --state-dir",
                  file.string());
  }
  if (format > kStoreFormat) {
    throw Failure(Failure::kStore,
                  "the store {} has format {}, which is newer than this version's {}; upgrade "
                  "counters, or choose another --state-dir",
                  file.string(), format, kStoreFormat);
  }
  if (!is_empty && format != kStoreFormat) {
    throw Failure(Failure::kStore,
                  "the store {} has format {}, which no release wrote; choose another --state-dir",
                  file.string(), format);
  }
  return format;
}

void ensure_schema(Database& database, const std::filesystem::path& file) {
  if (check_format(database, file) == kStoreFormat) return;
  Database::Transaction transaction(database);
  if (check_format(database, file) == 0) database.execute_script(kTables);
  database.execute_script(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                                      kApplicationId, kStoreFormat));
  transaction.commit();
}

bool has_bytes(const std::string& file) {
  struct stat status {};
  return stat(file.c_str(), &status) == 0 && status.st_size > 0;
}

struct flock byte_of(std::int64_t holder, short type) {
  return {.l_type = type, .l_whence = SEEK_SET, .l_start = holder, .l_len = 1};
}

}  // namespace

StoreFile::StoreFile(std::filesystem::path directory)
    : directory_(std::move(directory)), file_(store_path(directory_)) {
  std::random_device random;
  holder_ = std::uniform_int_distribution<std::int64_t>(1, std::int64_t{1} << 62)(random);
}

// A holder locks one byte of the directory. The kernel drops the lock with the process, and unlike
// a process id it means the same in every container and after a reboot.
void StoreFile::open_directory() {
  if (lock_) return;
  const int error = make_directories(directory_);
  Descriptor directory(open(directory_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  struct flock byte = byte_of(holder_, F_RDLCK);
  if (!directory || fcntl(directory.get(), F_OFD_SETLK, &byte) != 0) {
    throw Failure(Failure::kStore, "cannot keep a store in {}: {}; choose another --state-dir",
                  directory_.string(), errno_text(error != 0 ? error : errno));
  }
  lock_ = std::move(directory);
}

bool StoreFile::is_alive(std::int64_t holder) const {
  struct flock byte = byte_of(holder, F_WRLCK);
  return holder == holder_ || fcntl(lock_.get(), F_OFD_GETLK, &byte) != 0 || byte.l_type != F_UNLCK;
}

Database& StoreFile::writable() {
  if (database_ && !database_->has_moved()) return *database_;
  // Reopen a store that was removed or replaced: writes to the old file would be lost.
  if (database_) lock_ = Descriptor();
  database_.reset();
  open_directory();
  // SQLite gives its other files the mode of this one.
  if (mknod(file_.c_str(), S_IFREG | 0600, 0) != 0 && errno != EEXIST) {
    throw Failure(Failure::kStore, "cannot create the store {}: {}; choose another --state-dir",
                  file_.string(), errno_text());
  }
  // SQLite would open a read-only store anyway, and create files beside it that stay read-only.
  if (eaccess(file_.c_str(), W_OK) != 0) {
    throw Failure(Failure::kStore,
                  "cannot write the store {}: {}; make it writable, or choose another --state-dir",
                  file_.string(), errno_text());
  }
  // SQLite does not wait for another process's switch to the write-ahead log.
  const Descriptor creating = lock_directory(directory_);
  Database database(file_, Database::Access::kWrite);
  try {
    check_format(database, file_);
  } catch (const Failure&) {
    if (has_bytes(file_.string() + "-wal")) database.leave_untouched_on_close();
    throw;
  }
  database.execute_script(
      "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
      "PRAGMA journal_size_limit = 16777216");
  ensure_schema(database, file_);
  snapshot_.reset();
  return database_.emplace(std::move(database));
}

bool StoreFile::exists() const { return access(file_.c_str(), F_OK) == 0 || errno != ENOENT; }

Database& StoreFile::readable() {
  if (!exists()) {
    ensure_schema(snapshot_.emplace(file_, Database::Access::kEmpty), file_);
    return *snapshot_;
  }
  try {
    return writable();
  } catch (const Failure&) {
    // A snapshot would miss the runs that are still in the log.
    if (!lock_ || !has_bytes(file_) || has_bytes(file_.string() + "-wal")) throw;
    if (check_format(snapshot_.emplace(file_, Database::Access::kSnapshot), file_) == 0) throw;
    return *snapshot_;
  }
}

}  // namespace counters::service
