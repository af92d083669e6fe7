#include "engine/simulation/simulated_metrics.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/evidence/recorder.hpp"
#include "analysis/statistics/median.hpp"
#include "engine/metrics/span_figures.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

void keep_counted(v1::Case& timed) {
  (*timed.mutable_metrics())[kCountedInstructions] = v1::Metric(metric_of(timed, kInstructions));
  timed.add_metric_order(kCountedInstructions);
  for (v1::Sample& sample : *timed.mutable_samples()) {
    auto& values = *sample.mutable_values();
    if (!values.contains(kInstructions)) continue;
    const double counted = values[kInstructions];
    values.erase(kInstructions);
    values[kCountedInstructions] = counted;
  }
}

bool is_all_in_user_space(const v1::Case& timed) {
  // By the medians, as the kernel's ticks give a short execution all of a tick or none.
  const auto median_of = [&](const char* name) { return metric_of(timed, name).median(); };
  return stayed_in_user_space({.cpu_ns = median_of(kTaskClock),
                               .faults = std::max(median_of(kPageFaults), median_of("faults")),
                               .system_ns = median_of(kSystemTime)});
}

std::optional<std::uint64_t> count_in(const Simulation& pass, std::string_view name) {
  if (name == kInstructions) return pass.instructions;
  if (name == kBranches) return pass.branches;
  return name == kAllocations ? pass.allocations : pass.max_stack;
}

const char* why_missing(const Simulation& pass, std::string_view name) {
  if (pass.tool != std::string_view(kTranslator))
    return "only the translator counts it, and Valgrind was used";
  return name == kAllocations ? "a program has no symbol for malloc, or replaces the C library's"
                              : "a thread switches between stacks, as in Go or with coroutines";
}

}  // namespace

v1::Metric metric_of_passes(analysis::Figure kind, const std::vector<double>& counts,
                            const analysis::PassCounts& needed) {
  const auto [low, high] = std::ranges::minmax(counts);
  const double spread = (high - low) / std::max(analysis::median(counts), 1.0);
  if (spread > kExactSpread) {
    kind.note =
        fmt::format("{} passes spread over {:.2g}%, as the program does not always do the same",
                    counts.size(), 100 * spread);
  }
  v1::Metric metric = analysis::make_metric(kind, counts);
  metric.set_exact(counts.size() >= needed.to_be_exact && spread <= kExactSpread);
  if (!metric.exact() && counts.size() < needed.to_be_apart) metric.set_few_passes(true);
  metric.set_low(low);
  metric.set_high(high);
  metric.mutable_passes()->Add(counts.begin(), counts.end());
  return metric;
}

void SimulatedCounts::add(Simulation pass) {
  if (pass.obstacle) obstacle_ = pass.obstacle;
  if (!pass.obstacle) passes_.push_back(std::move(pass));
}

bool SimulatedCounts::are_enough(std::string_view name, const analysis::PassCounts& needed) const {
  return !is_empty() && !metric(name, needed).few_passes();
}

v1::Metric SimulatedCounts::metric(std::string_view name,
                                   const analysis::PassCounts& needed) const {
  analysis::Figure kind = analysis::own_figure(name, std::nullopt, v1::SIMULATED, v1::USER);
  if (obstacle_) return analysis::single_metric({.unit = kind.unit, .reason = *obstacle_});
  std::vector<double> counts;
  for (const Simulation& pass : passes_) {
    const std::optional<std::uint64_t> count = count_in(pass, name);
    if (!count)
      return analysis::single_metric({.unit = kind.unit, .reason = why_missing(pass, name)});
    counts.push_back(static_cast<double>(*count));
  }
  v1::Metric metric = metric_of_passes(kind, counts, needed);
  metric.set_tool(passes_.front().tool);
  return metric;
}

bool has_known_user_time(const v1::Case& timed) {
  return is_all_in_user_space(timed) || metric_of(timed, kUserTime).median() >= kLeastTickedNs;
}

void estimate_ipc(const v1::Metric& simulated, v1::Scope cycles, v1::Case& timed) {
  if (!simulated.has_median()) {
    (*timed.mutable_metrics())[kIpc] = analysis::single_metric({.reason = simulated.reason()});
    return;
  }
  const bool needs_ticks = cycles == v1::USER && !is_all_in_user_space(timed);
  analysis::Figure ipc{.name = kIpc,
                       .source = v1::ESTIMATED,
                       .scope = cycles,
                       .reason = "the clock speed or the CPU time is not known"};
  if (needs_ticks) ipc.note = kOfUserSpaceAlone;
  if (cycles == v1::ALL)
    ipc.note = "a lower bound: user-space instructions over all cycles, the kernel's too";
  for (v1::Sample& sample : *timed.mutable_samples()) {
    const auto time = sample.values().find(needs_ticks ? kUserTime : kTaskClock);
    const double spent =
        time == sample.values().end() ? 0 : time->second * sample.evidence().frequency_hz() / 1e9;
    sample.mutable_values()->erase(kIpc);
    if (spent > 0) (*sample.mutable_values())[kIpc] = simulated.median() / spent;
  }
  (*timed.mutable_metrics())[kIpc] = analysis::make_metric(ipc, kept_values(timed, kIpc));
  if (simulated.few_passes()) (*timed.mutable_metrics())[kIpc].set_few_passes(true);
}

void set_simulated(const std::string& name, const v1::Metric& simulated, v1::Case& timed) {
  const v1::Metric& present = metric_of(timed, name);
  if (name == kInstructions && present.has_median() && present.source() != v1::SIMULATED)
    keep_counted(timed);
  if (!timed.metrics().contains(name)) timed.add_metric_order(name);
  (*timed.mutable_metrics())[name] = simulated;
}

}  // namespace counters::engine
