#include "engine/workloads/command/region_cases.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "base/text.hpp"
#include "counters/counters.hpp"
#include "engine/metrics/span_figures.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

/// One region, over all the processes of an execution.
struct RegionTotals {
  double calls = 0;
  std::vector<analysis::Figure> figures;
};

analysis::Figure parse_figure(const nlohmann::json& value) {
  analysis::Figure figure{.name = printable(value.at("name").get<std::string>()),
                          .unit = printable(value.value("unit", "")),
                          .reason = printable(value.value("reason", "")),
                          .note = printable(value.value("note", "")),
                          .is_doubtful_zero = value.value("doubtful_zero", false)};
  if (value.contains("value") &&
      v1::Source_Parse(value.at("source").get<std::string>(), &figure.source) &&
      v1::Scope_Parse(value.at("scope").get<std::string>(), &figure.scope)) {
    figure.value = value.at("value").get<double>();
  }
  return figure;
}

void add_process(const nlohmann::json& region, RegionTotals& totals) {
  std::vector<analysis::Figure> figures;
  for (const nlohmann::json& value : region.at("reading").at("values")) {
    figures.push_back(parse_figure(value));
  }
  for (analysis::Figure& total : totals.figures) {
    const auto more = std::ranges::find(figures, total.name, &analysis::Figure::name);
    if (more != figures.end() && more->is_doubtful_zero) continue;
    if (more != figures.end() && total.is_doubtful_zero) {
      total = *more;
      continue;
    }
    if (!total.value) continue;
    if (more == figures.end() || !more->value || more->scope != total.scope) {
      total = {.name = total.name, .reason = "not every process with this region counted it alike"};
      continue;
    }
    *total.value += *more->value;
    total.source = analysis::weakest(total.source, more->source);
  }
  if (totals.calls == 0) totals.figures = std::move(figures);
  totals.calls += region.at("calls").get<double>();
}

/// Sets `problem` where calls are missing from the totals.
std::map<std::string, RegionTotals> parse_regions(const std::string& lines, std::string& problem) {
  std::map<std::string, RegionTotals> regions;
  std::istringstream stream(lines);
  for (std::string line; std::getline(stream, line);) {
    const nlohmann::json process = nlohmann::json::parse(line);
    if (process.at("version") != 1) throw std::runtime_error("its libcounters is newer than this");
    if (process.at("dropped") != 0) problem = "some calls were nested too deep to be counted";
    for (const nlohmann::json& region : process.at("regions")) {
      const std::string path = printable(region.at("path").get<std::string>());
      if (region.at("open") != 0)
        problem = fmt::format("calls of {} never ended", shortened(path, 60));
      if (region.at("calls") != 0) add_process(region, regions[path]);
    }
  }
  return regions;
}

/// `cycles` for `cpu-cycles:u`. A report gives each event only as it was spelled.
std::string canonical_event(const std::string& name) {
  static thread_local std::map<std::string, std::string> known;
  const auto [entry, is_new] = known.try_emplace(name, name);
  try {
    if (is_new) entry->second = Group(name).reading()[0].event;
  } catch (const Error&) {
    // The program gave the event a name of its own.
  }
  return entry->second;
}

/// With the stand-ins and the order that a command's figures have.
std::vector<analysis::Figure> region_figures(const RegionTotals& totals,
                                             const v1::Evidence& evidence) {
  SpanTotals span;
  std::vector<EventRole> roles;
  std::optional<double> wall_ns, cpu_ns;
  for (const analysis::Figure& figure : totals.figures) {
    if (figure.name == kWallTime) wall_ns = figure.value;
    if (figure.name == kWallTime || is_quotient(figure.name)) continue;
    const std::string event = canonical_event(figure.name);
    if (event == kTaskClock) cpu_ns = figure.value;
    if (event == kPageFaults) span.faults = figure.value.value_or(0);
    span.events.push_back(figure);
    roles.push_back(role_of(figure.name, event, figure.value.has_value()));
  }
  span.wall_ns = wall_ns.value_or(NAN);
  span.cpu_ns = cpu_ns.value_or(0);
  if (cpu_ns && evidence.has_clock_before_hz()) {
    span.probed_hz = (evidence.clock_before_hz() + evidence.clock_after_hz()) / 2;
  }
  if (!cpu_ns) {
    for (EventRole& role : roles) role.is_counted = true;  // Nothing to estimate from.
  }
  std::vector<analysis::Figure> figures = span_figures(span, roles, {});
  // The clock speed is the command's, so a region has none of its own.
  std::erase_if(figures, [](const analysis::Figure& each) { return each.name == kFrequency; });
  figures.push_back(analysis::own_figure(kCalls, totals.calls, v1::SOFTWARE));
  return figures;
}

}  // namespace

std::map<std::string, std::uint64_t> simulated_regions(const std::string& lines) try {
  std::map<std::string, std::uint64_t> counts;
  std::string problem;
  for (const auto& [path, totals] : parse_regions(lines, problem)) {
    const auto found = std::ranges::find(totals.figures, v1::SIMULATED, &analysis::Figure::source);
    if (found != totals.figures.end() && found->value && counts.size() < kMaxRegions)
      counts[path] = static_cast<std::uint64_t>(*found->value);
  }
  return counts;
} catch (const std::exception&) {
  return {};  // The timed executions' lines are as bad, and give the warning.
}

void RegionCases::add(const std::optional<std::string>& lines, const v1::Sample& whole) {
  try {
    if (!lines) throw std::runtime_error("an execution reported more than 16M");
    for (const auto& [path, totals] : parse_regions(*lines, problem_)) {
      if (samples_ == most_samples_ ||
          (regions_.size() == kMaxRegions && !regions_.contains(path))) {
        problem_ = fmt::format("a command keeps at most {} regions, with {} samples in all",
                               kMaxRegions, most_samples_);
        continue;
      }
      Region& region = regions_[path];
      region.recorder.add(region_figures(totals, whole.evidence()));
      region.wholes.push_back(&whole);
      ++samples_;
    }
  } catch (const std::exception& exception) {
    problem_ = "they cannot be read: " + shortened(printable(exception.what()), 200);
  }
}

void RegionCases::finish(const v1::Case& command, v1::Run& run) {
  for (auto& [path, region] : regions_) {
    for (const auto& [name, metric] : command.metrics())
      region.recorder.confirm_zeros(name, metric);
    v1::Case& recorded = region.recorded;
    for (int index = 0; index < recorded.samples_size(); ++index) {
      const v1::Sample& whole = *region.wholes[index];
      v1::Sample& sample = *recorded.mutable_samples(index);
      sample.set_round(whole.round());
      sample.set_calls(1);
      if (whole.exit_status() != 0) sample.set_exit_status(whole.exit_status());
      *sample.mutable_evidence() = whole.evidence();
      if (whole.has_set_aside()) sample.set_set_aside(whole.set_aside());
    }
    region.recorder.summarize();
    recorded.set_name(command.name() + "/" + shortened(path, 200));
    recorded.set_key(command.key() + "/" + path);
    *recorded.mutable_cpus() = command.cpus();
    *recorded.mutable_conditions() = command.conditions();
    *recorded.mutable_parameters() = command.parameters();
    (*recorded.mutable_parameters())["region"] = path;
    recorded.set_region(path);
    recorded.set_side(command.side());
    *run.add_cases() = std::move(recorded);
  }
  if (problem_.empty()) return;
  add_warning(run, "regions-incomplete",
              fmt::format("the regions of {} are incomplete: {}", command.name(), problem_));
}

}  // namespace counters::engine
