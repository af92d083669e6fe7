#include "imported_run.hpp"

#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iterator>
#include <limits>

#include "lines.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/text.hpp"

namespace counters::exchange {
namespace {

constexpr std::size_t kMostValues = 5'000'000;
constexpr std::size_t kLongestImportedText = 256;

template <typename Value>
std::map<std::string, Value> in_key_order(const google::protobuf::Map<std::string, Value>& map) {
  return {map.begin(), map.end()};
}

/// Leaves out what we derive or word ourselves, so that ids stay the same between versions.
void append_results(const v1::Case& of, std::string& text) {
  const auto out = std::back_inserter(text);
  fmt::format_to(out, "case\t{}\t{}\n", of.key(), of.has_failure());
  for (const auto& [name, value] : in_key_order(of.parameters())) {
    fmt::format_to(out, "parameter\t{}\t{}\n", name, value);
  }
  for (const auto& [name, metric] : in_key_order(of.metrics())) {
    fmt::format_to(out, "metric\t{}\t{}\t{}\t{}\t{}\n", name, static_cast<int>(metric.scope()),
                   metric.exact(), metric.higher_is_better(),
                   metric.samples() == 1 ? metric.median() : 0);
  }
  for (const v1::Sample& sample : of.samples()) {
    fmt::format_to(out, "sample\t{}\n", sample.calls());
    for (const auto& [name, value] : in_key_order(sample.values())) {
      fmt::format_to(out, "{}\t{}\n", name, value);
    }
  }
}

}  // namespace

analysis::Figure imported_figure(std::string_view name, std::string_view unit, double value) {
  analysis::Figure figure{.name = excerpt(name, kLongestImportedText), .unit = excerpt(unit)};
  if (std::isfinite(value)) {
    figure.value = value;
    figure.source = v1::IMPORTED;
  } else {
    figure.reason = "the file gives no finite number";
  }
  return figure;
}

std::string UniqueNames::claim(const std::string& name) {
  int& uses = uses_[name];
  if (++uses == 1) return name;
  while (true) {
    std::string numbered = fmt::format("{} ({})", name, uses);
    if (uses_.emplace(numbered, 1).second) return numbered;
    ++uses;
  }
}

void ValueBudget::spend(std::size_t values, std::size_t line) {
  spent_ += values;
  if (spent_ <= kMostValues) return;
  throw Malformed(line, "the file is past the limit of {} values; split it", kMostValues);
}

void ImportedCase::set_parameter(std::string_view name, std::string_view value) {
  (*case_->mutable_parameters())[excerpt(name)] = excerpt(value, kLongestImportedText);
}

void ImportedCase::note_metric(const analysis::Figure& figure, std::size_t line) {
  std::string& note = notes_[figure.name];
  // One estimate among the samples is enough to doubt the median.
  if (note.empty() || figure.note.starts_with(kScaledNote)) note = figure.note;
  if (notes_.size() <= kMostMetrics) return;
  throw Malformed(line, "a benchmark is past the limit of {} metrics", kMostMetrics);
}

void ImportedCase::add_sample(double iterations, std::vector<analysis::Figure> figures,
                              std::size_t line) {
  budget_->spend(figures.size() + 1, line);
  UniqueNames names;
  for (analysis::Figure& figure : figures) {
    figure.name = names.claim(figure.name);
    note_metric(figure, line);
    figure.note.clear();
  }
  v1::Sample& sample = recorder_.add(figures);
  sample.set_round(case_->samples_size() - 1);
  sample.set_calls(static_cast<std::uint32_t>(
      std::min<double>(iterations, std::numeric_limits<std::uint32_t>::max())));
}

void ImportedCase::add_summary(const analysis::Figure& figure, std::size_t line) {
  if (notes_.contains(figure.name)) return;
  budget_->spend(1, line);
  note_metric(figure, line);
  summaries_.push_back(figure);
}

void ImportedCase::fail(std::string_view why) {
  if (!case_->has_failure()) case_->set_failure(excerpt(why, kLongestImportedText));
}

void ImportedCase::summarize() {
  if (case_->has_failure()) return case_->clear_samples();
  recorder_.summarize();
  for (auto& [name, metric] : *case_->mutable_metrics()) {
    const std::string& note = notes_[name];
    if (note.empty() || !metric.has_median()) continue;
    metric.set_note(metric.has_note() ? note + "; " + metric.note() : note);
  }
  for (const analysis::Figure& figure : summaries_) {
    (*case_->mutable_metrics())[figure.name] = analysis::single_metric(figure);
    case_->add_metric_order(figure.name);
  }
  for (auto& [name, metric] : *case_->mutable_metrics()) {
    if (name == kThroughput || name.ends_with("/s") || name.ends_with("/sec") ||
        name.ends_with("_per_second")) {
      metric.set_higher_is_better(true);
    }
    if (name == kWallTime && metric.has_median() && metric.median() < kOptimisedAwayNs) {
      metric.set_note("under 0.01 ns, so the work was optimised away");
    }
  }
}

ImportedRun::ImportedRun(const std::string& tool, ValueBudget& budget) : budget_(&budget) {
  run_.set_state(v1::DONE);
  run_.mutable_spec()->mutable_imported()->set_tool(tool);
}

void ImportedRun::set_date(const std::string& date) {
  google::protobuf::Timestamp time;
  if (google::protobuf::util::TimeUtil::FromString(date, &time)) {
    *run_.mutable_submitted() = time;
    return;
  }
  for (const char* format : {"%a %b %d %T %Y", "%Y-%m-%d %T", "%Y/%m/%d-%T", "%Y-%m-%dT%T"}) {
    std::tm parts{};
    const char* end = strptime(date.c_str(), format, &parts);
    if (end != nullptr && *end == '\0' && parts.tm_year >= 70) {
      return run_.mutable_submitted()->set_seconds(timegm(&parts));
    }
  }
}

ImportedCase& ImportedRun::add_case(std::string_view name, std::string_view key, std::size_t line) {
  constexpr std::size_t kRoomForNumber = 8;
  constexpr std::size_t kCostOfCase = 10;
  if (name.empty()) throw Malformed(line, "a benchmark has no name");
  if (run_.cases_size() == kMostImportedCases) {
    throw Malformed(line, "the run is past the limit of {} benchmarks", kMostImportedCases);
  }
  budget_->spend(kCostOfCase, line);
  v1::Case& added = *run_.add_cases();
  added.set_name(names_.claim(excerpt(name, kLongestCaseName - kRoomForNumber)));
  added.set_key(keys_.claim(printable(key)));
  return cases_.emplace_back(added, *budget_);
}

v1::Run ImportedRun::finish() {
  for (ImportedCase& each : cases_) each.summarize();
  cases_.clear();
  return std::move(run_);
}

void identify(v1::Run& run) {
  std::string text = fmt::format("{}\t{}\t{}\n", run.spec().imported().tool(), run.host().name(),
                                 run.host().cpu_model());
  for (const v1::Case& each : run.cases()) append_results(each, text);
  run.set_id(id_from(text));
}

}  // namespace counters::exchange
