// The runs on disk. A write has reached the disk when it returns. Everything throws a STORE Failure
// if the store is unusable.
#pragma once

#include <optional>
#include <span>

#include "counters/v1/service.pb.h"
#include "daemon/store/store_file.hpp"
#include "daemon/user.hpp"

namespace counters::service {

inline constexpr User kRoot = 0;

class Store {
 public:
  struct Row {
    std::int64_t number = 0;
    std::string id;  ///< The same as the summary's id, unless the run is staged.
    v1::RunSummary summary;
    std::int64_t holder = 0;
    bool resumable = false;  ///< A daemon may start it if its holder ends first.
    bool cancelling = false;
  };

  explicit Store(std::filesystem::path directory) : file_(std::move(directory)) {}

  /// Throws unless runs can be read.
  void check_readable() { file_.readable(); }
  bool exists() const { return file_.exists(); }
  /// Creates the store if there is none.
  std::optional<v1::Error> find_write_error();

  /// Adds the runs or replaces them, all or none. This process holds the unfinished ones.
  void save(std::span<const v1::Run> runs, User owner, bool resumable);
  /// Writes finished runs where no request sees them, so that a large import can take many short
  /// transactions. A run that the owner already has is not written, and is listed in
  /// `imported.known`.
  void stage(std::span<v1::Run> runs, User owner, v1::Imported& imported);
  /// Makes every run that this object has staged visible to `owner`, in one transaction. A run that
  /// another import has added meanwhile moves from `imported.added` to `imported.known`.
  void publish(User owner, v1::Imported& imported);
  /// Removes one run that was staged by this object, or by a Store that no longer exists. False if
  /// there is none.
  bool remove_one_staged();

  /// Removes the run, even if its data is damaged.
  void remove(const Row& row);

  /// `name` is a prefix of an id that `viewer` may see, or `last`. Throws NOT_FOUND, or INVALID if
  /// it is ambiguous.
  Row find(const std::string& name, User viewer);
  /// The serialised Run.
  std::string read(const Row& row);
  v1::Run parse(const Row& row);
  v1::RunList list(const v1::ListRequest& request, User viewer);
  v1::CaseSummaries history(const v1::HistoryRequest& request, User owner);
  /// The conditions of the case's newest run with automatic placement. Empty if none of its latest
  /// runs had that.
  v1::Conditions latest_automatic_conditions(const std::string& key, User owner);
  v1::Selection labelled(const std::string& label, User owner);

  /// The queued and running runs that other processes hold or held, oldest first.
  std::vector<Row> held_elsewhere();
  bool is_orphan(const Row& row) const { return !file_.is_alive(row.holder); }
  /// Takes over an orphan: a run whose holder has died. False if another process was first.
  bool adopt(const Row& row);
  /// Asks the run's holder to cancel it.
  void request_cancel(const Row& row);
  /// The ids of this process's runs that another has asked to cancel.
  std::vector<std::string> cancel_requests();

 private:
  std::vector<Row> select(const Database& database, const std::string& clauses,
                          const std::vector<Parameter>& parameters) const;
  /// Returns the run's number.
  std::int64_t save_row(Database& database, const v1::Run& run, User owner, bool resumable);
  void remove_rows(Database& database, const Row& row);
  std::string staged_id(const std::string& id) const;

  StoreFile file_;
};

/// The store's owner is kept as -1, so that a store still works when it is copied to another user.
std::int64_t stored_uid(User user);

}  // namespace counters::service
