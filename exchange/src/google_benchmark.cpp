#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "lines.hpp"
#include "proto/runs.hpp"
#include "readers.hpp"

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
    // It writes -1 where it cannot tell.
    if (cpus->number() > 0) run.host().set_cpus(small_count(*cpus));
  }
  const JsonValue* caches = context.find("caches");
  if (caches == nullptr) return;
  for (const JsonValue& each : caches->elements()) {
    const JsonObject cache(each);
    if (cache.text_of("type") == "Instruction") continue;
    v1::Host::Cache& added = *run.host().add_caches();
    added.set_level(small_count(cache.at("level")));
    added.set_bytes(static_cast<std::uint64_t>(std::min(cache.at("size").amount(), 1e18)));
  }
}

double nanoseconds_in(const JsonValue& unit) {
  const std::string name = unit.text();
  if (name == "ns") return 1;
  if (name == "us") return 1e3;
  if (name == "ms") return 1e6;
  if (name == "s") return 1e9;
  throw Malformed(unit.line, "\"time_unit\" must be ns, us, ms or s, not \"{}\"", excerpt(name));
}

std::vector<Figure> google_figures(const JsonObject& row) {
  static const std::set<std::string_view> kNoCounters = {
      "family_index", "per_family_instance_index",
      "repetitions",  "repetition_index",
      "threads",      "iterations",
      "real_time",    "cpu_time"};
  const JsonValue& real_time = row.at("real_time");
  const double scale = nanoseconds_in(row.at("time_unit"));
  std::vector<Figure> figures{imported_figure(kWallTime, "ns", real_time.amount(scale)),
                              imported_figure("cpu-time", "ns", row.at("cpu_time").amount(scale))};
  for (const JsonValue& field : row.fields()) {
    if (field.name == "bytes_per_second") {
      figures.push_back(
          imported_figure(kThroughput, "bytes/s", field.is_null() ? NAN : field.number()));
    } else if (!kNoCounters.contains(field.name) &&
               (field.is_number() || field.name == "items_per_second")) {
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

/// Files from before version 1.5 mark an aggregate only by the end of its name.
GoogleRow classify_row(const JsonObject& row, const std::set<std::string>& all_names) {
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
};

void add_google_row(const JsonObject& row, const std::string& aggregate, GoogleCase& to) {
  if (const std::string label = row.text_of("label"); !label.empty()) {
    to.imported->set_parameter("label", label);
  }
  if (const std::optional<std::string> failure = google_failure(row)) {
    to.imported->fail(*failure);
  } else if (aggregate.empty()) {
    to.imported->add_sample(row.at("iterations").amount(), google_figures(row), row.line());
  } else if (to.summary_kind != "median") {
    to.summary = row;
    to.summary_kind = aggregate;
  }
}

void fall_back_on_summary(const GoogleCase& of) {
  if (!of.summary || of.imported->recorded().samples_size() > 0) return;
  for (Figure& figure : google_figures(*of.summary)) {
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
  const std::vector<JsonValue> rows = document.at("benchmarks").elements();
  std::set<std::string> all_names;
  for (const JsonValue& row : rows) all_names.insert(JsonObject(row).at("name").text());

  std::map<std::string, GoogleCase> cases;
  for (const JsonValue& each : rows) {
    const JsonObject row(each);
    const auto [name, aggregate] = classify_row(row, all_names);
    if (!aggregate.empty() && aggregate != "median" && aggregate != "mean") continue;
    // Two benchmarks may be registered under one name.
    std::string identity = name;
    for (const char* index : {"family_index", "per_family_instance_index"}) {
      identity += fmt::format("\n{}", row.find(index) ? row.at(index).amount() : 0);
    }
    GoogleCase& known = cases[identity];
    if (known.imported == nullptr) known.imported = &run.add_case(name, name, row.line());
    add_google_row(row, aggregate, known);
  }
  for (const auto& [identity, each] : cases) fall_back_on_summary(each);
  return run.finish();
}

}  // namespace counters::exchange
