#include "daemon/store/store.hpp"

#include <unistd.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/replace.hpp>

#include "base/quantities.hpp"
#include "daemon/store/case_index.hpp"
#include "daemon/store/list_query.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

constexpr std::int64_t kOwnerUid = -1;
/// A staged run has this uid, which is nobody's, and the state STATE_UNSPECIFIED.
constexpr std::int64_t kStagedUid = -2;

/// A variant is also found under its aliases.
std::vector<std::string> searchable_names(const v1::Run& run) {
  std::vector<std::string> names;
  for (const v1::Case& each : run.cases()) {
    names.push_back(each.name());
    for (const std::string& alias : each.aliases()) {
      if (!run.spec().has_sum()) break;
      names.push_back(boost::replace_first_copy(each.name(), parameter_of(each, "variant"), alias));
    }
  }
  return names;
}

}  // namespace

std::int64_t stored_uid(User user) { return user == geteuid() ? kOwnerUid : user; }

std::optional<v1::Error> Store::find_write_error() {
  try {
    file_.writable();
    return std::nullopt;
  } catch (const Failure& failure) {
    return to_error(failure);
  }
}

std::int64_t Store::save_row(Database& database, const v1::Run& run, User owner, bool resumable) {
  const std::int64_t holder = is_finished(run.state()) ? 0 : file_.holder();
  // A deleted run leaves its row in run_data if that is damaged, so new numbers start above those
  // too.
  database.execute(
      "INSERT INTO runs (number, id, uid, submitted_us, state, label, holder, resumable, summary)"
      " VALUES (1 + max((SELECT ifnull(max(number), 0) FROM runs),"
      "                 (SELECT ifnull(max(run), 0) FROM run_data)), ?1, ?2, ?3, ?4, ?5, ?6, ?7, "
      "?8)"
      " ON CONFLICT (id) DO UPDATE SET state = ?4, holder = ?6, resumable = ?7, summary = ?8",
      {run.id(), stored_uid(owner), to_microseconds(run.submitted()), std::int64_t{run.state()},
       run.label(), holder, std::int64_t{resumable ? 1 : 0},
       Blob{summarize_run(run).SerializeAsString()}});
  const std::int64_t number =
      database.query_integer("SELECT number FROM runs WHERE id = ?", {run.id()});
  database.execute("INSERT OR REPLACE INTO run_data VALUES (?, ?)",
                   {number, Blob{run.SerializeAsString()}});
  for (const std::string& name : searchable_names(run)) {
    database.execute("INSERT OR IGNORE INTO case_names (name) VALUES (?)", {name});
    database.execute("INSERT OR IGNORE INTO cases SELECT ?, number FROM case_names WHERE name = ?",
                     {number, name});
  }
  index_cases(database, run, number, stored_uid(owner));
  return number;
}

void Store::save(std::span<const v1::Run> runs, User owner, bool resumable) {
  Database& database = file_.writable();
  Database::Transaction transaction(database);
  for (const v1::Run& run : runs) save_row(database, run, owner, resumable);
  transaction.commit();
}

std::string Store::staged_id(const std::string& id) const {
  return fmt::format("~{} {}", file_.holder(), id);
}

void Store::stage(std::span<v1::Run> runs, User owner, v1::Imported& imported) {
  Database& database = file_.writable();
  Database::Transaction transaction(database);
  v1::Imported batch;
  for (v1::Run& run : runs) {
    std::vector<Row> same = select(database, "id = ?", {run.id()});
    // If another user has a run with this id, derive a new id: their run must stay hidden, and must
    // not block the import.
    while (!same.empty() && same.front().summary.uid() != owner) {
      run.set_id(id_from(fmt::format("{} {}", run.id(), owner)));
      same = select(database, "id = ?", {run.id()});
    }
    const std::string hidden = staged_id(run.id());
    if (same.empty()) same = select(database, "id = ?", {hidden});
    if (same.empty()) {
      database.execute("UPDATE runs SET id = ?, uid = ?, state = 0, holder = ? WHERE number = ?",
                       {hidden, kStagedUid, file_.holder(), save_row(database, run, owner, false)});
    }
    v1::RunSummary& summary = same.empty() ? *batch.add_added() : *batch.add_known();
    summary = same.empty() ? summarize_run(run) : same.front().summary;
    summary.set_uid(owner);
  }
  transaction.commit();
  imported.MergeFrom(batch);
}

void Store::publish(User owner, v1::Imported& imported) {
  Database& database = file_.writable();
  Database::Transaction transaction(database);
  v1::Imported outcome;
  for (const v1::RunSummary& staged : imported.added()) {
    const bool is_added =
        database.execute(
            "UPDATE OR IGNORE runs SET id = ?, uid = ?, state = ?, holder = 0 WHERE id = ?",
            {staged.id(), stored_uid(owner), std::int64_t{staged.state()},
             staged_id(staged.id())}) == 1;
    const std::vector<Row> other =
        is_added ? std::vector<Row>() : select(database, "id = ?", {staged.id()});
    if (!is_added && (other.empty() || other.front().summary.uid() != owner)) {
      throw Failure(Failure::kBusy,
                    "the store changed during the import, so nothing was added; try again");
    }
    *(is_added ? outcome.add_added() : outcome.add_known()) = staged;
  }
  transaction.commit();
  imported.mutable_added()->Swap(outcome.mutable_added());
  imported.mutable_known()->MergeFrom(outcome.known());
}

bool Store::remove_one_staged() {
  Database& database = file_.writable();
  for (Database::Statement holders =
           database.query("SELECT DISTINCT holder FROM runs WHERE state = 0");
       holders.step();) {
    const std::int64_t holder = holders.integer(0);
    if (holder != file_.holder() && file_.is_alive(holder)) continue;
    holders = {};
    for (const Row& row : select(database, "state = 0 AND +holder = ? LIMIT 1", {holder}))
      remove(row);
    return true;
  }
  return false;
}

v1::Conditions Store::latest_automatic_conditions(const std::string& key, User owner) {
  return read_automatic_conditions(file_.readable(), key, stored_uid(owner));
}

v1::CaseSummaries Store::history(const v1::HistoryRequest& request, User owner) {
  return read_history(file_.readable(), request, stored_uid(owner));
}

v1::Selection Store::labelled(const std::string& label, User owner) {
  return select_labelled(file_.readable(), label, stored_uid(owner));
}

void Store::remove(const Row& row) {
  Database& database = file_.writable();
  try {
    return remove_rows(database, row);
  } catch (const StoreDamaged&) {
    // SQLite cannot free a broken chain of pages. With foreign keys off, deleting the run does not
    // cascade to its damaged data.
    database.execute_script("PRAGMA foreign_keys = OFF");
  }
  const auto restore = [](Database* opened) { opened->execute_script("PRAGMA foreign_keys = ON"); };
  const std::unique_ptr<Database, decltype(restore)> restoring(&database);
  remove_rows(database, row);
}

void Store::remove_rows(Database& database, const Row& row) {
  Database::Transaction transaction(database);
  if (select(database, "number = ? AND id = ?", {row.number, row.id}).empty()) return;
  std::vector<std::int64_t> names;
  for (Database::Statement cases =
           database.query("SELECT name FROM cases WHERE run = ?", {row.number});
       cases.step();) {
    names.push_back(cases.integer(0));
  }
  forget_cases(database, row.number);
  database.execute("DELETE FROM cases WHERE run = ?", {row.number});
  database.execute("DELETE FROM runs WHERE number = ?", {row.number});
  for (const std::int64_t name : names) {
    database.execute(
        "DELETE FROM case_names WHERE number = ?1 AND NOT EXISTS (SELECT 1 FROM cases WHERE name = "
        "?1)",
        {name});
  }
  transaction.commit();
}

std::vector<Store::Row> Store::select(const Database& database, const std::string& clauses,
                                      const std::vector<Parameter>& parameters) const {
  Database::Statement statement = database.query(
      "SELECT number, summary, uid, holder, resumable, cancelling, id, state FROM runs WHERE " +
          clauses,
      parameters);
  std::vector<Row> rows;
  while (statement.step()) {
    Row& row = rows.emplace_back(Row{statement.integer(0),
                                     std::string(statement.bytes(6)),
                                     {},
                                     statement.integer(3),
                                     statement.integer(4) != 0,
                                     statement.integer(5) != 0});
    if (!row.summary.ParseFromString(std::string(statement.bytes(1)))) {
      row.summary.Clear();
      row.summary.set_id(row.id);
      row.summary.set_state(static_cast<v1::State>(statement.integer(7)));
      row.summary.set_workload("a damaged run");
    }
    const std::int64_t uid = statement.integer(2);
    row.summary.set_uid(uid == kOwnerUid ? geteuid() : static_cast<User>(uid));
  }
  return rows;
}

Store::Row Store::find(const std::string& name, User viewer) {
  const std::string prefix = boost::to_lower_copy(name);
  if (prefix.empty()) throw Failure(Failure::kInvalid, "name a run by its id, or as last");
  const std::vector<Row> rows =
      prefix == "last"
          ? select(file_.readable(), "+uid = ? ORDER BY number DESC LIMIT 1", {stored_uid(viewer)})
          : select(file_.readable(),
                   "id >= ?1 AND id < ?1 || '~' AND +state != 0 AND (?2 OR +uid = ?3) LIMIT 2",
                   {prefix, std::int64_t{viewer == kRoot ? 1 : 0}, stored_uid(viewer)});
  if (rows.empty()) {
    if (prefix == "last") throw Failure(Failure::kNotFound, "you have no runs yet");
    throw Failure(Failure::kNotFound, "no run of yours has an id that starts with '{}'", name);
  }
  if (rows.size() > 1) {
    throw Failure(Failure::kInvalid, "'{}' starts several ids, such as {} and {}; give more of one",
                  name, short_id(rows[0].summary.id()), short_id(rows[1].summary.id()));
  }
  return rows.front();
}

std::string Store::read(const Row& row) {
  const std::string id = short_id(row.id);
  try {
    Database::Statement statement = file_.readable().query(
        "SELECT data FROM run_data JOIN runs ON number = run WHERE id = ?", {row.id});
    if (!statement.step()) throw Failure(Failure::kNotFound, "run {} was deleted", id);
    return std::string(statement.bytes(0));
  } catch (const StoreDamaged&) {
    throw Failure(Failure::kStore,
                  "run {0} is damaged on the disk; restore the store from a backup, or remove the "
                  "run with counterctl delete {0}",
                  id);
  }
}

v1::Run Store::parse(const Row& row) { return parse_stored<v1::Run>(read(row)); }

v1::RunList Store::list(const v1::ListRequest& request, User viewer) {
  const Database& database = file_.readable();
  const ListQuery query = make_list_query(
      database, request, viewer == kRoot ? std::nullopt : std::optional(stored_uid(viewer)));
  const std::vector<Row> rows = select(database, query.clauses, query.parameters);
  v1::RunList list;
  for (std::size_t index = 0; index < std::min(rows.size(), query.limit); ++index) {
    *list.add_runs() = rows[index].summary;
  }
  if (rows.size() > query.limit) {
    const Row& last = rows[query.limit - 1];
    list.set_next_page(page_after(to_microseconds(last.summary.submitted()), last.number));
  }
  return list;
}

std::vector<Store::Row> Store::held_elsewhere() {
  return select(file_.readable(), "state IN (?, ?) AND holder != ? ORDER BY +submitted_us, number",
                {std::int64_t{v1::QUEUED}, std::int64_t{v1::RUNNING}, file_.holder()});
}

std::vector<std::string> Store::cancel_requests() {
  std::vector<std::string> ids;
  for (const Row& row :
       select(file_.readable(), "state IN (?, ?) AND holder = ? AND cancelling",
              {std::int64_t{v1::QUEUED}, std::int64_t{v1::RUNNING}, file_.holder()})) {
    ids.push_back(row.summary.id());
  }
  return ids;
}

bool Store::adopt(const Row& row) {
  return file_.writable().execute("UPDATE runs SET holder = ? WHERE id = ? AND holder = ?",
                                  {file_.holder(), row.summary.id(), row.holder}) == 1;
}

void Store::request_cancel(const Row& row) {
  file_.writable().execute("UPDATE runs SET cancelling = 1 WHERE id = ?", {row.summary.id()});
}

}  // namespace counters::service
