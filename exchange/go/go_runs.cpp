#include <algorithm>
#include <cmath>
#include <deque>

#include "exchange/go/go_runs.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

struct GoMeaning {
  std::string_view go_unit, metric, unit;
  double scale = 1;
};

/// If a line has several units for one metric, the unit that is listed first here supplies the
/// metric.
constexpr GoMeaning kGoMeanings[] = {{"ns/op", kWallTime, "ns"},
                                     {"sec/op", kWallTime, "ns", 1e9},
                                     {"s/op", kWallTime, "ns", 1e9},
                                     {"ms/op", kWallTime, "ns", 1e6},
                                     {"us/op", kWallTime, "ns", 1e3},
                                     {"µs/op", kWallTime, "ns", 1e3},
                                     {"MB/s", kThroughput, "bytes/s", 1e6},
                                     {"B/s", kThroughput, "bytes/s"}};

GoMeaning meaning_of(std::string_view unit, const GoNumbers& among) {
  const auto* const own = std::ranges::find(kGoMeanings, unit, &GoMeaning::go_unit);
  const auto takes_its_place = [&](const GoMeaning& other) {
    return other.metric == own->metric &&
           std::ranges::count(among.values, other.go_unit, &GoNumbers::Value::unit) > 0;
  };
  if (own != std::end(kGoMeanings) && std::none_of(kGoMeanings, own, takes_its_place)) return *own;
  std::string_view measure = unit.ends_with("/op") ? unit.substr(0, unit.size() - 3) : unit;
  measure.remove_prefix(measure.rfind('-') + 1);
  if (measure == "B" || measure == "bytes") return {unit, unit, "bytes"};
  return {unit, unit, measure == "ns" ? "ns" : ""};
}

std::string setting_of(const GoSettings& settings, const std::string& key) {
  const auto found = settings.find(key);
  return found == settings.end() ? "" : found->second;
}

/// The records of one benchmark under one configuration.
struct GoCase {
  std::string name, key;
  std::vector<const GoRecord*> records;
};

struct GoRun {
  std::string cpu, architecture;
  std::vector<GoCase> cases;
  std::map<std::string, std::size_t> by_key;
};

/// The `-N` suffix that all results share, or "". Go omits the suffix for a benchmark that fails at
/// once. A lone sub-benchmark gives "", because its number may be part of its own name.
std::string suffix_of_results(const std::deque<GoRecord>& records) {
  std::unordered_set<std::string_view> names;
  std::set<std::string> suffixes;
  for (const GoRecord& record : records) {
    if (record.failure.empty() && names.insert(record.name).second)
      suffixes.insert(number_suffix(std::string(record.name)));
  }
  if (suffixes.size() != 1 || (names.size() == 1 && contains(*names.begin(), "/"))) return "";
  return *suffixes.begin();
}

/// Groups the records into runs. Records of a benchmark are pooled only if their settings are
/// equal; a benchmark that recurs with other settings goes into another run.
std::deque<GoRun> group_go_records(const std::deque<GoRecord>& records) {
  std::deque<GoRun> runs;
  const auto by_content = [](const GoSettings* a, const GoSettings* b) {
    return a != b && *a < *b;
  };
  std::map<const GoSettings*, std::vector<GoRun*>, decltype(by_content)> runs_under;
  const std::string suffix = suffix_of_results(records);
  GoCase* latest = nullptr;
  for (const GoRecord& record : records) {
    if (latest != nullptr && latest->records.back()->name == record.name &&
        latest->records.back()->settings == record.settings) {
      latest->records.push_back(&record);
      continue;
    }
    const GoSettings& settings = *record.settings;
    std::string name(record.name == kGoPrefix ? record.name : record.name.substr(kGoPrefix.size()));
    if (number_suffix(name).empty() || (contains(name, "/") && !name.ends_with(suffix)))
      name += suffix;
    const std::string key = settings.contains("pkg") ? settings.at("pkg") + "." + name : name;
    const GoRun fresh{setting_of(settings, "cpu"), setting_of(settings, "goarch")};
    const auto holds_it = [&](GoRun* run) {
      const auto found = run->by_key.find(key);
      return found != run->by_key.end() &&
             *run->cases[found->second].records.front()->settings == settings;
    };
    const auto has_room = [&](GoRun* run) {
      return !run->by_key.contains(key) && run->cpu == fresh.cpu &&
             run->architecture == fresh.architecture;
    };
    std::vector<GoRun*>& known = runs_under[&settings];
    auto run = std::ranges::find_if(known, holds_it);
    if (run == known.end()) run = std::ranges::find_if(known, has_room);
    if (run == known.end()) {
      if (runs.empty() || !has_room(&runs.back())) runs.push_back(fresh);
      run = known.insert(run, &runs.back());
    }
    const auto [entry, is_new] = (*run)->by_key.emplace(key, (*run)->cases.size());
    if (is_new) (*run)->cases.push_back({name, key});
    latest = &(*run)->cases[entry->second];
    latest->records.push_back(&record);
  }
  return runs;
}

/// Notes in `go_units` which unit each metric came from.
std::vector<analysis::Figure> go_figures(const GoRecord& record,
                                         std::map<std::string, std::string>& go_units) {
  std::vector<analysis::Figure> figures;
  figures.reserve(record.numbers.values.size());
  std::set<std::string_view> seen;
  for (const auto& [value, unit] : record.numbers.values) {
    if (!seen.insert(unit).second) {
      throw Malformed(record.line, "{} is given twice in one result", excerpt(unit));
    }
    const GoMeaning meaning = meaning_of(unit, record.numbers);
    const double scaled = value * meaning.scale;
    if (meaning.metric == kWallTime && !(std::isfinite(scaled) && scaled >= 0)) {
      throw Malformed(record.line, "a time must be a finite number of 0 or more, not {} {}", value,
                      excerpt(unit));
    }
    figures.push_back(imported_figure(meaning.metric, meaning.unit, scaled));
    go_units[figures.back().name] = unit;
  }
  if (figures.empty()) {
    figures.push_back({.name = kWallTime, .unit = "ns"});
    figures.back().reason = "Go printed no time, as it does for a time of exactly 0";
  }
  return figures;
}

/// Throws if a result was cut off after its iteration count. Such a line means a time of 0 only if
/// no other result of that benchmark has values.
void check_none_is_cut(const GoCase& of) {
  const auto has_values = [](const GoRecord* each) { return !each->numbers.values.empty(); };
  if (std::ranges::none_of(of.records, has_values)) return;
  for (const GoRecord* each : of.records) {
    if (has_values(each) || !each->failure.empty()) continue;
    throw Malformed(each->line, "the result of {} is cut short after its iterations",
                    excerpt(each->name));
  }
}

void apply_go_units(const GoLog& log, const std::map<std::string, std::string>& go_units,
                    v1::Case& to) {
  if (log.units.empty()) return;
  for (auto& [name, metric] : *to.mutable_metrics()) {
    const auto go_unit = go_units.find(name);
    const auto said = go_unit == go_units.end() ? log.units.end() : log.units.find(go_unit->second);
    if (said == log.units.end()) continue;
    if (said->second.higher_is_better) metric.set_higher_is_better(*said->second.higher_is_better);
    if (said->second.exact.value_or(false)) metric.set_exact(true);
  }
}

v1::Run make_go_run(const GoRun& group, const GoLog& log, ValueBudget& budget) {
  ImportedRun run("go", budget);
  run.set_date(log.date);
  if (!group.cpu.empty()) run.host().set_cpu_model(group.cpu);
  run.host().set_architecture(group.architecture == "amd64"   ? "x86_64"
                              : group.architecture == "arm64" ? "aarch64"
                                                              : group.architecture);
  std::map<std::string_view, int> uses;
  for (const GoCase& each : group.cases) ++uses[each.name];
  std::map<std::string, std::string> go_units;
  for (const GoCase& each : group.cases) {
    check_none_is_cut(each);
    const GoRecord& first = *each.records.front();
    ImportedCase& added =
        run.add_case(uses[each.name] > 1 ? each.key : each.name, each.key, first.line);
    budget.spend(first.settings->size(), first.line);
    for (const auto& [key, value] : *first.settings) added.set_parameter(key, value);
    for (const GoRecord* record : each.records) {
      if (record->failure.empty()) {
        added.add_sample(record->numbers.iterations, go_figures(*record, go_units), record->line);
      } else {
        added.fail(record->failure);
      }
    }
  }
  return run.finish([&](v1::Case& each) { apply_go_units(log, go_units, each); });
}

/// Whether a line has a benchmark's name, and after it a tab or a number.
bool has_go_result_line(std::string_view text) {
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    const std::optional<GoName> named = find_go_name(line->text);
    if (!named) continue;
    const std::string_view rest = trimmed(named->rest);
    if (named->is_padded || (!rest.empty() && is_digit(rest.front()))) return true;
  }
  return false;
}

std::optional<GoLog> read_go_lines(std::string_view text) {
  try {
    GoLogReader reader;
    for (Lines lines(text); const std::optional<Line> line = lines.next();) reader.read(*line);
    return reader.finish();
  } catch (const Malformed& error) {
    // Other programs also print words that start with Benchmark, and JMH even prints ns/op.
    if (contains(text, "goos: ")) throw;
    if (!has_go_result_line(text)) return std::nullopt;
    if (contains(text, "/op")) throw;
    throw Doubt(error);
  }
}

}  // namespace

void read_go(const GoLog& log, ValueBudget& budget, const RunSink& sink) {
  for (const GoRun& group : group_go_records(log.records)) sink(make_go_run(group, log, budget));
}

void read_go_text(std::string_view text, ValueBudget& budget, const RunSink& sink) {
  if (!contains(text, kGoPrefix)) return;
  if (const std::optional<GoLog> log = read_go_lines(text)) read_go(*log, budget, sink);
}

}  // namespace counters::exchange
