#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/units.hpp"
#include "exchange/json/readers.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

using analysis::Figure;

std::uint32_t small_count(const JsonValue& value) {
  return static_cast<std::uint32_t>(std::min(value.amount(), 1e9));
}

void read_google_context(const JsonObject& context, ImportedRun& run) {
  run.set_date(context.text_of("date"));
  run.host().set_name(excerpt(context.text_of("host_name"), 255));
  if (const JsonValue* cpus = context.find("num_cpus")) {
    // Google Benchmark writes -1 if it cannot tell.
    if (cpus->number() > 0) run.host().set_cpus(small_count(*cpus));
  }
  const JsonValue* caches = context.find("caches");
  if (caches == nullptr) return;
  for (JsonElements list(*caches); const JsonValue* each = list.next();) {
    const JsonObject cache(*each);
    if (cache.text_of("type") == "Instruction") continue;
    v1::Host::Cache& added = *run.host().add_caches();
    added.set_level(small_count(cache.at("level")));
    added.set_bytes(static_cast<std::uint64_t>(std::min(cache.at("size").amount(), 1e18)));
  }
}

double google_time_scale(const JsonValue& unit) {
  const std::string name = unit.text();
  if (const std::optional<double> scale = nanoseconds_in(name)) return *scale;
  throw Malformed(unit.line, "\"time_unit\" must be ns, us, ms or s, not \"{}\"", excerpt(name));
}

/// The row's figures, starting with the wall time and the CPU time.
std::vector<Figure> google_figures(const JsonObject& row) {
  static const std::set<std::string_view> kNoCounters = {
      "family_index", "per_family_instance_index",
      "repetitions",  "repetition_index",
      "threads",      "iterations",
      "real_time",    "cpu_time"};
  const JsonValue& real_time = row.at("real_time");
  const double scale = google_time_scale(row.at("time_unit"));
  std::vector<Figure> figures;
  figures.reserve(row.fields().size());
  figures.push_back(imported_figure(kWallTime, "ns", real_time.amount(scale)));
  figures.push_back(imported_figure("cpu-time", "ns", row.at("cpu_time").amount(scale)));
  for (const JsonValue& field : row.fields()) {
    if (field.name == "bytes_per_second") {
      figures.push_back(
          imported_figure(kThroughput, "bytes/s", field.is_null() ? NAN : field.number()));
    } else if ((field.is_number() || field.name == "items_per_second") &&
               !kNoCounters.contains(field.name)) {
      const bool is_bytes = field.name == "max_bytes_used" || field.name.ends_with("_bytes");
      figures.push_back(imported_figure(field.name, is_bytes ? "bytes" : "",
                                        field.is_null() ? NAN : field.number()));
    }
  }
  return figures;
}

std::optional<std::string> google_failure(const JsonObject& row) {
  const auto is_set = [&](std::string_view name) { return row.find(name) && row.at(name).flag(); };
  const auto with = [&](const std::string& word, std::string_view field) {
    const std::string message = row.text_of(field);
    return message.empty() ? word : word + ": " + message;
  };
  if (is_set("error_occurred")) return with("failed", "error_message");
  if (is_set("skipped")) return with("skipped", "skip_message");
  return std::nullopt;
}

struct GoogleRow {
  std::string name;
  std::string aggregate;  ///< Empty for a repetition.
};

/// The names of all rows, read on first use.
class RowNames {
 public:
  /// `rows` must outlive it.
  explicit RowNames(const JsonValue& rows) : rows_(&rows) {}

  bool contains(const std::string& name) {
    if (names_.empty()) {
      for (JsonElements rows(*rows_); const JsonValue* row = rows.next();) {
        names_.insert(JsonObject(*row).at("name").text());
      }
    }
    return names_.contains(name);
  }

 private:
  const JsonValue* rows_;
  std::set<std::string> names_;
};

/// Files from before version 1.5 mark an aggregate only by the end of its name.
GoogleRow classify_row(const JsonObject& row, RowNames& all_names) {
  const std::string name = row.at("name").text();
  const std::size_t bar = std::min(name.rfind('_'), name.size());
  const GoogleRow by_suffix{name.substr(0, bar), name.substr(std::min(bar + 1, name.size()))};
  if (const JsonValue* type = row.find("run_type")) {
    if (type->text() == "iteration") return {name, ""};
    if (type->text() != "aggregate") {
      throw Malformed(type->line, "\"run_type\" must be iteration or aggregate");
    }
    return {row.find("run_name") ? row.text_of("run_name") : by_suffix.name,
            row.find("aggregate_name") ? row.text_of("aggregate_name") : by_suffix.aggregate};
  }
  const std::string& kind = by_suffix.aggregate;
  const bool is_statistic =
      (kind == "mean" || kind == "median" || kind == "stddev" || kind == "cv") &&
      all_names.contains(by_suffix.name + "_stddev");
  return is_statistic || kind == "BigO" || kind == "RMS" ? by_suffix : GoogleRow{name, ""};
}

struct GoogleCase {
  ImportedCase* imported = nullptr;
  std::optional<JsonObject> summary;
  std::string summary_kind;
  bool has_unset_time = false;
};

/// Whether the benchmark never set its time. A wall time of 0 means that the work was optimised
/// away only if it took no CPU time either.
bool is_time_unset(const std::vector<Figure>& figures) {
  constexpr double kRealWorkNs = 1;
  return figures[0].value == 0 && figures[1].value >= kRealWorkNs;
}

void add_google_row(const JsonObject& row, const std::string& aggregate, GoogleCase& to) {
  if (const std::string label = row.text_of("label"); !label.empty()) {
    to.imported->set_parameter("label", label);
  }
  if (const std::optional<std::string> failure = google_failure(row)) {
    to.imported->fail(*failure);
  } else if (aggregate.empty()) {
    const std::vector<Figure> figures = google_figures(row);
    to.has_unset_time = to.has_unset_time || is_time_unset(figures);
    to.imported->add_sample(row.at("iterations").amount(), figures, row.line());
  } else if (to.summary_kind != "median") {
    to.summary = row;
    to.summary_kind = aggregate;
  }
}

void fall_back_on_summary(GoogleCase& of) {
  if (!of.summary || of.imported->has_samples()) return;
  std::vector<Figure> figures = google_figures(*of.summary);
  of.has_unset_time = is_time_unset(figures);
  for (Figure& figure : figures) {
    figure.note = fmt::format("the file has only the {} of the repetitions", of.summary_kind);
    of.imported->add_summary(figure, of.summary->line());
  }
}

}  // namespace

v1::Run read_google_benchmark(const JsonObject& document, ValueBudget& budget) {
  ImportedRun run("google-benchmark", budget);
  if (const JsonValue* context = document.find("context")) {
    read_google_context(JsonObject(*context), run);
  }
  RowNames all_names(document.at("benchmarks"));
  // Two benchmarks may be registered under one name, so their indexes are part of the key.
  std::map<std::tuple<std::string, double, double>, GoogleCase> cases;
  for (JsonElements rows(document.at("benchmarks")); const JsonValue* each = rows.next();) {
    const JsonObject row(*each);
    const auto [name, aggregate] = classify_row(row, all_names);
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean") continue;
    const auto index = [&](std::string_view field) {
      const JsonValue* value = row.find(field);
      return value != nullptr ? value->amount() : 0;
    };
    GoogleCase& known = cases[{name, index("family_index"), index("per_family_instance_index")}];
    if (known.imported == nullptr) known.imported = &run.add_case(name, name, row.line());
    add_google_row(row, aggregate, known);
  }
  for (auto& [identity, each] : cases) {
    fall_back_on_summary(each);
    if (!each.has_unset_time) continue;
    each.imported->dismiss_times(0,
                                 "the file gives a real_time of 0 beside CPU time; with "
                                 "UseManualTime, call SetIterationTime");
  }
  return run.finish();
}

}  // namespace counters::exchange
