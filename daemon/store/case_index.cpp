#include "daemon/store/case_index.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <functional>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

constexpr std::int64_t kDefaultHistory = 200;
constexpr std::int64_t kLongestHistory = 10'000;

struct KnownCase {
  std::int64_t number;
  std::string key, name;
};

constexpr char kNameHasPart[] = "instr(lower(name), lower(?)) > 0";
constexpr std::size_t kListed = 12;

/// Returns up to kListed + 1 cases, so that the caller can tell that there are more than it lists.
/// Leaves out the cases of imports that are only staged.
std::vector<KnownCase> find_cases(const Database& database, const char* condition,
                                  const std::string& text, std::int64_t uid) {
  std::vector<KnownCase> found;
  for (Database::Statement rows = database.query(
           fmt::format("SELECT number, key, name FROM case_keys WHERE uid = ? AND {} AND EXISTS"
                       " (SELECT 1 FROM case_summaries CROSS JOIN runs ON runs.number = run"
                       "  WHERE case_summaries.key = case_keys.number AND +state != 0) LIMIT {}",
                       condition, kListed + 1),
           {uid, text});
       rows.step();) {
    found.push_back({rows.integer(0), std::string(rows.bytes(1)), std::string(rows.bytes(2))});
  }
  return found;
}

std::string list_keys(const std::vector<KnownCase>& cases) {
  std::vector<std::string> keys;
  keys.reserve(cases.size());
  for (const KnownCase& each : cases) {
    keys.push_back(keys.size() == kListed ? "more" : '"' + shortened(each.key, 300) + '"');
  }
  return fmt::format("{}", fmt::join(keys, ", "));
}

std::optional<KnownCase> find_case(const Database& database, const v1::HistoryRequest& request,
                                   std::int64_t uid) {
  for (const char* condition : {"key = ?", "name = ?", kNameHasPart}) {
    const std::vector<KnownCase> found = find_cases(database, condition, request.name(), uid);
    if (found.size() == 1) return found.front();
    if (request.only_key()) return std::nullopt;
    if (found.empty()) continue;
    throw Failure(Failure::kInvalid, "'{}' fits several cases; give one of their keys: {}",
                  request.name(), list_keys(found));
  }
  throw Failure(Failure::kNotFound, "no finished run of yours has a case with '{}' in its name",
                request.name());
}

/// Calls `take` with each summary, newest first, until it returns false. Skips damaged summaries.
void read_summaries(const Database& database, std::int64_t key,
                    const std::function<bool(v1::CaseSummary&)>& take) {
  Database::Statement rows = database.query(
      "SELECT case_summaries.summary FROM case_summaries CROSS JOIN runs ON number = run"
      " WHERE key = ? AND +state != 0 ORDER BY case_summaries.submitted_us DESC, run DESC",
      {key});
  for (v1::CaseSummary summary; rows.step();) {
    const std::string_view bytes = rows.bytes(0);
    if (summary.ParseFromArray(bytes.data(), static_cast<int>(bytes.size())) && !take(summary))
      return;
  }
}

/// A benchmark that only ever failed under its bare name may have results under longer names that
/// include its settings. Throws a Failure that lists those, if there are any.
void offer_longer_names(const Database& database, const KnownCase& known, const std::string& name,
                        std::int64_t uid) {
  std::vector<KnownCase> others = find_cases(database, kNameHasPart, name, uid);
  std::erase_if(others, [&](const KnownCase& each) { return each.number == known.number; });
  if (others.empty()) return;
  throw Failure(Failure::kInvalid, "'{}' itself has no figures; give one of these keys: {}", name,
                list_keys(others));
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
  database.execute("DELETE FROM case_summaries WHERE run = ?", {number});
}

v1::CaseSummaries read_history(const Database& database, const v1::HistoryRequest& request,
                               std::int64_t uid) {
  const std::int64_t limit = request.limit() == 0 ? kDefaultHistory : request.limit();
  if (limit > kLongestHistory) {
    throw Failure(Failure::kInvalid, "a history holds at most {} runs", kLongestHistory);
  }
  v1::CaseSummaries history;
  const std::optional<KnownCase> known = find_case(database, request, uid);
  if (!known) return history;
  history.set_key(known->key);
  history.set_name(known->name);
  read_summaries(database, known->number, [&](v1::CaseSummary& summary) {
    history.set_has_older(history.summaries_size() == limit);
    if (!history.has_older()) history.add_summaries()->Swap(&summary);
    return !history.has_older();
  });
  const auto has_figures = [](const v1::CaseSummary& run) { return !run.metrics().empty(); };
  if (!request.only_key() && std::ranges::none_of(history.summaries(), has_figures)) {
    offer_longer_names(database, *known, request.name(), uid);
  }
  std::reverse(history.mutable_summaries()->pointer_begin(),
               history.mutable_summaries()->pointer_end());
  const bool is_from_go = std::ranges::any_of(history.summaries(), [](const v1::CaseSummary& run) {
    return run.parameters().contains("tool") && run.parameters().at("tool") == "go";
  });
  if (is_from_go && !request.only_key()) add_other_suffixes(database, uid, history);
  return history;
}

v1::Conditions read_automatic_conditions(const Database& database, const std::string& key,
                                         std::int64_t uid) {
  constexpr int kMostRuns = 20;
  v1::Conditions found;
  for (const KnownCase& known : find_cases(database, "key = ?", key, uid)) {
    read_summaries(database, known.number, [&, left = kMostRuns](v1::CaseSummary& run) mutable {
      if (run.conditions().automatic_cores()) found = run.conditions();
      return !found.automatic_cores() && --left > 0;
    });
  }
  return found;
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
