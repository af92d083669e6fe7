#include "proto/runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "base/text.hpp"

namespace counters {
namespace {

std::string describe(const v1::SumSpec& sum) {
  std::vector<std::string> sizes;
  for (const std::uint64_t size : sum.sizes()) sizes.push_back(format_size(size));
  std::string text = fmt::format("sum {} {}", sum.type(), fmt::join(sizes, ","));
  if (sum.fill() != "random") text += " " + sum.fill();
  if (sum.threads() > 1) text += fmt::format(" on {} threads", sum.threads());
  if (sum.variants_size() > 3) return fmt::format("{}: {} variants", text, sum.variants_size());
  return fmt::format("{}: {}", text, fmt::join(sum.variants(), ","));
}

std::string describe(const v1::CommandSpec& spec) {
  std::vector<std::string> names;
  for (const v1::Command& command : spec.commands()) {
    names.push_back(shortened(command.name().empty() ? command.display() : command.name(), 60));
  }
  return fmt::format("{}", fmt::join(names, " vs "));
}

std::string describe(const v1::RunSpec& spec) {
  switch (spec.workload_case()) {
    case v1::RunSpec::kSum:
      return describe(spec.sum());
    case v1::RunSpec::kCommand:
      return describe(spec.command());
    case v1::RunSpec::kSuite:
      return "suite " + shortened(spec.suite().file(), 60);
    case v1::RunSpec::kImported:
      return fmt::format("{} results from {}", spec.imported().tool(),
                         shortened(spec.imported().file(), 60));
    case v1::RunSpec::kObserved:
      return fmt::format("{} (pid {}), observed", spec.observed().name(), spec.observed().pid());
    case v1::RunSpec::WORKLOAD_NOT_SET:
      break;
  }
  return "an unknown workload";
}

/// The case's parameters as its history keeps them.
google::protobuf::Map<std::string, std::string> lasting_parameters(const v1::Run& run,
                                                                   const v1::Case& of) {
  google::protobuf::Map<std::string, std::string> kept;
  for (const auto& [name, value] : of.parameters()) kept[name] = shortened(value, 256);
  if (run.spec().has_imported()) {
    kept["tool"] = run.spec().imported().tool();
    return kept;
  }
  kept.erase("side");
  const auto is_setting = [](const auto& each) { return each.first.starts_with(kSettingPrefix); };
  if (run.spec().has_suite() && of.key() != of.name()) {
    // An unnamed command's key holds the values of its settings, which then add nothing.
    for (auto each = kept.begin(); each != kept.end();)
      each = is_setting(*each) ? kept.erase(each) : std::next(each);
  }
  if (std::any_of(kept.begin(), kept.end(), is_setting)) kept.erase("command");  // It follows them.
  // Cores that it got only because another side uses them are no configuration of its own.
  if (of.conditions().automatic_cores() && !of.conditions().parallel()) kept["cores"] = "1";
  return kept;
}

}  // namespace

bool is_finished(v1::State state) { return state != v1::QUEUED && state != v1::RUNNING; }

bool executes_commands(const v1::RunSpec& spec) { return spec.has_command() || spec.has_suite(); }

// Version 0.1 stored both of these as parameters alone. Another tool's benchmark may have a
// parameter of any name, but never has CPUs.
std::optional<std::string> region_of(const v1::Case& of) {
  if (of.has_region()) return of.region();
  if (of.cpus().empty() || !of.parameters().contains("region")) return std::nullopt;
  return parameter_of(of, "region");
}

std::uint32_t side_of(const v1::Case& of) {
  if (of.has_side()) return of.side();
  const std::string text = parameter_of(of, "side");
  std::uint32_t from_one = 1;
  std::from_chars(text.data(), text.data() + text.size(), from_one);
  return std::max(from_one, 1U) - 1;
}

std::map<std::string, std::string> settings_of(const v1::Case& of) {
  std::map<std::string, std::string> settings;
  for (const auto& [name, value] : of.parameters()) {
    if (name.starts_with(kSettingPrefix)) settings[name.substr(kSettingPrefix.size())] = value;
  }
  return settings;
}

bool has_harness(const v1::Run& run) {
  return std::ranges::any_of(run.cases(), &v1::Case::has_benchmark);
}

v1::Harness parse_harness(std::string_view word) {
  constexpr std::string_view kWords[] = {"auto", "none", "google", "go", "criterion", "pytest"};
  const auto* found = std::ranges::find(kWords, word);
  if (found != std::end(kWords)) return static_cast<v1::Harness>(found - kWords);
  throw Failure(Failure::kInvalid, "the harness is one of {}, not '{}'", fmt::join(kWords, ", "),
                word);
}

const v1::Host& host_of(const v1::Run& run, const v1::Case& of) {
  const auto found = std::ranges::find(run.hosts(), of.host(), &v1::Host::name);
  return found != run.hosts().end() ? *found : run.host();
}

// Stored imports have no other mark for it, and a new field would change their ids.
bool was_skipped(const v1::Case& of) { return of.failure().starts_with("skipped"); }

// A suite fails if one benchmark does, and the others still count.
bool has_usable_figures(const v1::Run& run, const v1::Case& of) {
  const bool is_usable = run.state() == v1::DONE ||
                         (run.state() == v1::FAILED && run.error().code() == v1::Error::WORKLOAD);
  return is_usable && !run.spec().has_observed() && !of.has_failure() && !of.metrics().empty();
}

bool is_higher_better(const std::string& name, const v1::Metric& metric) {
  if (metric.has_higher_is_better()) return metric.higher_is_better();
  return traits_of(name).higher_is_better;
}

std::string default_metric(const std::vector<std::string>& names) {
  for (const char* time : {kWallTime, kTaskClock, "cpu-clock"}) {
    if (std::ranges::count(names, time) > 0) return time;
  }
  return names.empty() ? kWallTime : names.front();
}

double margin_of(const v1::CompareSpec& spec) {
  constexpr double kDefault = 0.01;
  if (spec.has_margin()) return spec.margin();
  return spec.has_fail_above() ? std::min(kDefault, spec.fail_above()) : kDefault;
}

std::vector<double> kept_values(const v1::Case& of, const std::string& metric) {
  const v1::Metric& summary = metric_of(of, metric);
  const auto& listed = summary.passes().empty() ? summary.values() : summary.passes();
  std::vector<double> values(listed.begin(), listed.end());
  for (const v1::Sample& sample : of.samples()) {
    const auto value = sample.values().find(metric);
    if (!sample.has_set_aside() && value != sample.values().end()) values.push_back(value->second);
  }
  return values;
}

std::string short_id(const std::string& id) { return id.substr(0, 12); }

v1::RunSummary summarize_run(const v1::Run& run) {
  v1::RunSummary summary;
  summary.set_id(run.id());
  summary.set_state(run.state());
  summary.set_label(run.label());
  *summary.mutable_submitted() = run.submitted();
  if (run.has_finished()) *summary.mutable_finished() = run.finished();
  summary.set_workload(describe(run.spec()));
  if (run.has_comparison()) summary.set_verdict(run.comparison().verdict());
  for (const v1::Case& each : run.cases()) summary.add_cases(each.name());
  return summary;
}

std::vector<int> exit_statuses(const v1::Case& of) {
  std::set<int> statuses;
  for (const v1::Sample& sample : of.samples()) statuses.insert(sample.exit_status());
  if (statuses == std::set{0}) return {};
  return {statuses.begin(), statuses.end()};
}

std::string describe_statuses(const std::vector<int>& statuses) {
  std::vector<std::string> words;
  for (const int status : statuses.empty() ? std::vector{0} : statuses) {
    words.push_back(fmt::format("{} {}", status < 0 ? "signal" : "status", std::abs(long{status})));
  }
  return fmt::format("{}", fmt::join(words, " or "));
}

bool tells_of_unsteadiness(const v1::Warning& warning) {
  constexpr std::string_view kCodes[] = {"clock-unsettled", "disturbed-samples", "shared-core",
                                         "clock-moved"};
  return std::ranges::count(kCodes, warning.code()) > 0;
}

v1::CaseSummary summarize_without_metrics(const v1::Run& run, const v1::Case& of) {
  v1::CaseSummary summary;
  summary.set_run(run.id());
  summary.set_label(run.label());
  *summary.mutable_submitted() = run.submitted();
  if (of.has_revision() || run.has_revision()) {
    *summary.mutable_revision() = of.has_revision() ? of.revision() : run.revision();
  }
  summary.set_host(host_of(run, of).name());
  summary.set_cpu_model(host_of(run, of).cpu_model());
  *summary.mutable_parameters() = lasting_parameters(run, of);
  if (of.has_conditions()) *summary.mutable_conditions() = of.conditions();
  if (!has_usable_figures(run, of)) return summary;
  for (const int status : exit_statuses(of)) summary.add_exit_statuses(status);
  for (const v1::Warning& warning : run.warnings()) {
    if (tells_of_unsteadiness(warning)) *summary.add_warnings() = warning;
  }
  return summary;
}

v1::CaseSummary summarize_case(const v1::Run& run, const v1::Case& of) {
  v1::CaseSummary summary = summarize_without_metrics(run, of);
  if (!has_usable_figures(run, of)) return summary;
  for (const auto& [name, metric] : of.metrics()) {
    if (!metric.has_median() || metric.has_doubt()) continue;
    v1::Metric& brief = (*summary.mutable_metrics())[name] = metric;
    brief.clear_note();
    brief.clear_values();
  }
  return summary;
}

std::string number_suffix(const std::string& name) {
  const std::size_t dash = name.find_last_not_of("0123456789");
  return dash != std::string::npos && dash + 1 < name.size() && name[dash] == '-'
             ? name.substr(dash)
             : "";
}

std::string parameter_of(const v1::Case& of, const std::string& name) {
  const auto found = of.parameters().find(name);
  return found == of.parameters().end() ? "" : found->second;
}

const v1::Metric& metric_of(const v1::Case& of, const std::string& name) {
  const auto found = of.metrics().find(name);
  return found == of.metrics().end() ? v1::Metric::default_instance() : found->second;
}

std::string tool_of(const v1::Metric& metric) {
  if (metric.source() != v1::SIMULATED) return "";
  return metric.has_tool() ? metric.tool() : kValgrind;
}

}  // namespace counters
