#include "daemon/store/database.hpp"

#include <sqlite3.h>
#include <thread>

#include "base/failure.hpp"

namespace counters::service {
namespace {

// Waiting for another writer holds up every client, so after one wait times out, later waits are
// short until a transaction begins again.
constexpr int kBusyTimeoutMs = 3000;
constexpr int kShortBusyTimeoutMs = 10;

/// SQLite's own busy handler backs off to ten tries a second, and would miss the short gaps that an
/// import leaves between its transactions.
void wait_when_busy(sqlite3* handle, std::intptr_t milliseconds) {
  const auto try_again = [](void* most, int tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return tries < reinterpret_cast<std::intptr_t>(most) ? 1 : 0;
  };
  sqlite3_busy_handler(handle, try_again, reinterpret_cast<void*>(milliseconds));
}

std::string file_uri(const std::filesystem::path& file) {
  std::string uri = "file://";
  for (const char c : absolute(file).string()) {
    uri += c == '%' || c == '?' || c == '#' ? fmt::format("%{:02x}", c) : std::string(1, c);
  }
  return uri;
}

struct Bind {
  sqlite3_stmt* statement;
  int index;
  // A null pointer would bind NULL in place of an empty value.
  static const char* start(std::string_view bytes) { return bytes.empty() ? "" : bytes.data(); }
  int operator()(std::int64_t number) const { return sqlite3_bind_int64(statement, index, number); }
  int operator()(std::string_view text) const {
    return sqlite3_bind_text64(statement, index, start(text), text.size(), nullptr, SQLITE_UTF8);
  }
  int operator()(Blob blob) const {
    return sqlite3_bind_blob64(statement, index, start(blob.bytes), blob.bytes.size(), nullptr);
  }
};

const char* remedy_for(int status) {
  switch (status & 0xff) {
    case SQLITE_FULL:
    case SQLITE_IOERR:
      return "; free space on its disk, or choose another --state-dir";
    case SQLITE_READONLY:
    case SQLITE_CANTOPEN:
      return "; make it and its folder writable, or choose another --state-dir";
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
      return "; restore it from a backup, or choose another --state-dir";
    case SQLITE_BUSY:
      return "; another program is writing to it";
    default:
      return "";
  }
}

}  // namespace

void Database::Close::operator()(sqlite3* handle) const { sqlite3_close_v2(handle); }

void Database::Statement::Finalize::operator()(sqlite3_stmt* statement) const {
  sqlite3_finalize(statement);
}

Database::Database(std::filesystem::path file, Access access) : file_(std::move(file)) {
  const bool is_snapshot = access == Access::kSnapshot;
  const std::string uri =
      access == Access::kEmpty ? ":memory:" : file_uri(file_) + (is_snapshot ? "?immutable=1" : "");
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(
      uri.c_str(), &handle,
      SQLITE_OPEN_URI | (is_snapshot ? SQLITE_OPEN_READONLY : SQLITE_OPEN_READWRITE), nullptr);
  handle_.reset(handle);
  check(status);
  wait_when_busy(handle, kBusyTimeoutMs);
}

void Database::check(int status) const {
  if (status == SQLITE_OK || status == SQLITE_ROW || status == SQLITE_DONE) return;
  const bool lacks_descriptors = sqlite3_system_errno(handle_.get()) == EMFILE;
  const std::string message =
      fmt::format("the store {} failed: {}{}", file_.string(),
                  lacks_descriptors ? errno_text(EMFILE) : sqlite3_errmsg(handle_.get()),
                  lacks_descriptors ? "" : remedy_for(status));
  if ((status & 0xff) == SQLITE_CORRUPT) throw StoreDamaged(Failure::kStore, "{}", message);
  if ((status & 0xff) != SQLITE_BUSY) throw Failure(Failure::kStore, "{}", message);
  wait_when_busy(handle_.get(), kShortBusyTimeoutMs);
  throw StoreBusy(Failure::kStore, "{}", message);
}

void Database::execute_script(const std::string& sql) {
  check(sqlite3_exec(handle_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

int Database::execute(const std::string& sql, const std::vector<Parameter>& parameters) {
  auto known = prepared_.find(sql);
  if (known == prepared_.end()) known = prepared_.emplace(sql, query(sql)).first;
  sqlite3_stmt* const statement = known->second.handle_.get();
  bind(known->second, parameters);
  sqlite3_step(statement);
  check(sqlite3_reset(statement));  // Reset returns the step's error, if any.
  return sqlite3_changes(handle_.get());
}

Database::Statement Database::query(const std::string& sql,
                                    const std::vector<Parameter>& parameters) const {
  sqlite3_stmt* handle = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &handle, nullptr));
  Statement statement;
  statement.database_ = this;
  statement.handle_.reset(handle);
  bind(statement, parameters);
  return statement;
}

void Database::bind(const Statement& statement, const std::vector<Parameter>& parameters) const {
  int index = 0;
  for (const Parameter& parameter : parameters)
    check(std::visit(Bind{statement.handle_.get(), ++index}, parameter));
}

std::int64_t Database::query_integer(const std::string& sql,
                                     const std::vector<Parameter>& parameters) const {
  Statement statement = query(sql, parameters);
  statement.step();
  return statement.integer(0);
}

bool Database::has_moved() const {
  int has_moved = 0;
  sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  return has_moved != 0;
}

void Database::leave_untouched_on_close() {
  sqlite3_db_config(handle_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
}

bool Database::Statement::step() {
  const int status = sqlite3_step(handle_.get());
  database_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t Database::Statement::integer(int column) const {
  return sqlite3_column_int64(handle_.get(), column);
}

std::string_view Database::Statement::bytes(int column) const {
  const auto* data = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
  if (data == nullptr) database_->check(sqlite3_errcode(database_->handle_.get()));
  return {data, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Database::Transaction::Transaction(Database& database) : database_(database) {
  database.execute_script("BEGIN IMMEDIATE");
  wait_when_busy(database.handle_.get(), kBusyTimeoutMs);
}

Database::Transaction::~Transaction() {
  if (sqlite3_get_autocommit(database_.handle_.get()) != 0) return;
  sqlite3_exec(database_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Database::Transaction::commit() { database_.execute_script("COMMIT"); }

}  // namespace counters::service
