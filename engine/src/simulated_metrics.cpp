#include "simulated_metrics.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/median.hpp"
#include "analysis/recorder.hpp"
#include "engine/span_figures.hpp"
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

void estimate_ipc(double instructions, v1::Case& timed) {
  const auto median_of = [&](const char* name) { return metric_of(timed, name).median(); };
  // By the medians, as the kernel's ticks give a short execution all of a tick or none.
  const bool is_all_user = stayed_in_user_space({.cpu_ns = median_of("task-clock"),
                                                 .faults = median_of("page-faults"),
                                                 .system_ns = median_of(kSystemTime)});
  analysis::Figure ipc{.name = kIpc, .source = v1::ESTIMATED, .scope = v1::USER};
  if (!is_all_user && median_of(kUserTime) < kLeastTickedNs) {
    ipc.reason = kUserTimeTooShort;
    (*timed.mutable_metrics())[kIpc] = analysis::single_metric(ipc);
    return;
  }
  if (!is_all_user) ipc.note = kOfUserSpaceAlone;
  for (v1::Sample& sample : *timed.mutable_samples()) {
    const auto time = sample.values().find(is_all_user ? "task-clock" : kUserTime);
    const double cycles =
        time == sample.values().end() ? 0 : time->second * sample.evidence().frequency_hz() / 1e9;
    if (cycles > 0) (*sample.mutable_values())[kIpc] = instructions / cycles;
  }
  (*timed.mutable_metrics())[kIpc] = analysis::make_metric(ipc, kept_values(timed, kIpc));
}

}  // namespace

v1::Metric simulated_metric(const std::function<Simulation()>& simulate_once) {
  constexpr double kRepeatable = 1e-4;
  constexpr std::size_t kMostPasses = 5;
  std::vector<double> counts;
  analysis::Figure kind{.name = kInstructions, .source = v1::SIMULATED, .scope = v1::USER};
  double spread = 0;
  while (counts.size() < (spread > kRepeatable ? kMostPasses : 2)) {
    const Simulation pass = simulate_once();
    if (pass.obstacle) return analysis::single_metric({.reason = *pass.obstacle});
    counts.push_back(static_cast<double>(pass.instructions));
    spread = (std::ranges::max(counts) - std::ranges::min(counts)) / analysis::median(counts);
  }
  if (spread > kRepeatable) {
    kind.note = fmt::format(
        "{} simulations spread over {:.2g}%, as the program does not always do the same",
        counts.size(), 100 * spread);
  }
  v1::Metric metric = analysis::make_metric(kind, counts);
  metric.set_low(std::ranges::min(counts));
  metric.set_high(std::ranges::max(counts));
  metric.mutable_passes()->Add(counts.begin(), counts.end());
  return metric;
}

void set_simulated(const v1::Metric& simulated, v1::Case& timed) {
  if (metric_of(timed, kInstructions).has_median()) keep_counted(timed);
  if (!timed.metrics().contains(kInstructions)) timed.add_metric_order(kInstructions);
  (*timed.mutable_metrics())[kInstructions] = simulated;
  if (!timed.metrics().contains(kIpc) || metric_of(timed, kIpc).has_median()) return;
  if (simulated.has_median()) return estimate_ipc(simulated.median(), timed);
  (*timed.mutable_metrics())[kIpc].set_reason(simulated.reason());
}

}  // namespace counters::engine
