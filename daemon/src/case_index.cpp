#include "case_index.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "proto/failure.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"

namespace counters::service {
namespace {

constexpr std::int64_t kDefaultHistory = 200;
constexpr std::int64_t kLongestHistory = 10'000;

v1::CaseSummary summarize_case(const v1::Run& run, const v1::Case& of) {
  v1::CaseSummary summary;
  summary.set_run(run.id());
  summary.set_label(run.label());
  *summary.mutable_submitted() = run.submitted();
  if (of.has_revision() || run.has_revision()) {
    *summary.mutable_revision() = of.has_revision() ? of.revision() : run.revision();
  }
  summary.set_host(run.host().name());
  summary.set_cpu_model(run.host().cpu_model());
  *summary.mutable_parameters() = lasting_parameters(run, of);
  if (!has_usable_figures(run, of)) return summary;
  for (const auto& [name, metric] : of.metrics()) {
    if (metric.has_median()) ((*summary.mutable_metrics())[name] = metric).clear_note();
  }
  return summary;
}

struct KnownCase {
  std::int64_t number;
  std::string key, name;
};

std::optional<KnownCase> find_case(const Database& database, const v1::HistoryRequest& request,
                                   std::int64_t uid) {
  constexpr std::size_t kListed = 5;
  for (const char* condition : {"key = ?", "name = ?", "instr(lower(name), lower(?)) > 0"}) {
    std::vector<KnownCase> found;
    std::vector<std::string> keys;
    for (Database::Statement rows = database.query(
             fmt::format("SELECT number, key, name FROM case_keys WHERE uid = ? AND {} LIMIT {}",
                         condition, kListed + 1),
             {uid, request.name()});
         rows.step();) {
      found.push_back({rows.integer(0), std::string(rows.bytes(1)), std::string(rows.bytes(2))});
      keys.push_back(found.size() > kListed ? "more" : '"' + shortened(rows.bytes(1), 300) + '"');
    }
    if (found.size() == 1) return found.front();
    if (request.only_key()) return std::nullopt;
    if (found.empty()) continue;
    throw Failure(v1::Error::INVALID, "'{}' fits several cases; give one of their keys: {}",
                  request.name(), fmt::join(keys, ", "));
  }
  throw Failure(v1::Error::NOT_FOUND, "no finished run of yours has a case with '{}' in its name",
                request.name());
}

void add_other_suffixes(const Database& database, std::int64_t uid, v1::CaseSummaries& history) {
  const std::string& key = history.key();
  const std::string stem = key.substr(0, key.size() - number_suffix(key).size());
  for (Database::Statement rows = database.query(
           "SELECT key FROM case_keys WHERE uid = ?1 AND key >= ?2 AND key < ?2 || '.'"
           " AND substr(key, length(?2) + 1) NOT GLOB '*[^0-9-]*' AND key != ?3 LIMIT 5",
           {uid, stem, key});
       rows.step();) {
    history.add_other_suffixes(std::string(rows.bytes(0)));
  }
}

}  // namespace

// A failed case has a row too, so that its label does not fall back on an older result.
void index_cases(Database& database, const v1::Run& run, std::int64_t number, std::int64_t uid) {
  if (run.state() != v1::DONE && run.state() != v1::FAILED) return;
  for (const v1::Case& each : run.cases()) {
    database.execute("INSERT OR IGNORE INTO case_keys (uid, key, name) VALUES (?, ?, ?)",
                     {uid, each.key(), each.name()});
    database.execute(
        "INSERT OR REPLACE INTO case_summaries"
        " SELECT number, ?, ?, ? FROM case_keys WHERE uid = ? AND key = ?",
        {to_microseconds(run.submitted()), number,
         Blob{summarize_case(run, each).SerializeAsString()}, uid, each.key()});
  }
}

void forget_cases(Database& database, std::int64_t number) {
  database.execute(
      "DELETE FROM case_keys WHERE number IN (SELECT key FROM case_summaries WHERE run = ?1) AND"
      " NOT EXISTS (SELECT 1 FROM case_summaries WHERE key = case_keys.number AND run != ?1)",
      {number});
}

v1::CaseSummaries read_history(const Database& database, const v1::HistoryRequest& request,
                               std::int64_t uid) {
  const std::int64_t limit = request.limit() == 0 ? kDefaultHistory : request.limit();
  if (limit > kLongestHistory) {
    throw Failure(v1::Error::INVALID, "a history holds at most {} runs", kLongestHistory);
  }
  v1::CaseSummaries history;
  const std::optional<KnownCase> known = find_case(database, request, uid);
  if (!known) return history;
  history.set_key(known->key);
  history.set_name(known->name);
  Database::Statement rows = database.query(
      "SELECT summary FROM case_summaries WHERE key = ? ORDER BY submitted_us DESC, run DESC",
      {known->number});
  while (!history.has_older() && rows.step()) {
    history.set_has_older(history.summaries_size() == limit);
    if (!history.has_older())
      *history.add_summaries() = parse_stored<v1::CaseSummary>(rows.bytes(0));
  }
  std::reverse(history.mutable_summaries()->pointer_begin(),
               history.mutable_summaries()->pointer_end());
  const bool is_from_go = std::ranges::any_of(history.summaries(), [](const v1::CaseSummary& run) {
    return run.parameters().contains("tool") && run.parameters().at("tool") == "go";
  });
  if (is_from_go && !request.only_key()) add_other_suffixes(database, uid, history);
  return history;
}

v1::Selection select_labelled(const Database& database, const std::string& label,
                              std::int64_t uid) {
  Database::Statement rows = database.query(
      "SELECT id, case_keys.key FROM ("
      "  SELECT id, key, run, runs.submitted_us AS time, row_number() OVER"
      "    (PARTITION BY key ORDER BY runs.submitted_us DESC, run DESC) AS age"
      "  FROM runs CROSS JOIN case_summaries ON run = number WHERE label = ? AND +uid = ?) AS found"
      " JOIN case_keys ON number = found.key WHERE age = 1 ORDER BY time, run",
      {label, uid});
  v1::Selection selection;
  for (v1::Selection::Entry* entry = nullptr; rows.step();) {
    if (entry == nullptr || entry->run() != rows.bytes(0)) {
      entry = selection.add_entries();
      entry->set_run(std::string(rows.bytes(0)));
    }
    entry->add_keys(std::string(rows.bytes(1)));
  }
  return selection;
}

}  // namespace counters::service
