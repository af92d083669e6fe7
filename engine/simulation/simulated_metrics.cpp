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

}  // namespace

void estimate_ipc(const v1::Metric& simulated, v1::Case& timed) {
  if (!simulated.has_median())
    return (*timed.mutable_metrics())[kIpc].set_reason(simulated.reason());
  const auto median_of = [&](const char* name) { return metric_of(timed, name).median(); };
  // By the medians, as the kernel's ticks give a short execution all of a tick or none.
  const bool is_all_user =
      stayed_in_user_space({.cpu_ns = median_of(kTaskClock),
                            .faults = std::max(median_of(kPageFaults), median_of("faults")),
                            .system_ns = median_of(kSystemTime)});
  analysis::Figure ipc{.name = kIpc, .source = v1::ESTIMATED, .scope = v1::USER};
  if (!is_all_user && median_of(kUserTime) < kLeastTickedNs) {
    ipc.reason = kUserTimeTooShort;
    (*timed.mutable_metrics())[kIpc] = analysis::single_metric(ipc);
    return;
  }
  if (!is_all_user) ipc.note = kOfUserSpaceAlone;
  for (v1::Sample& sample : *timed.mutable_samples()) {
    const auto time = sample.values().find(is_all_user ? kTaskClock : kUserTime);
    const double cycles =
        time == sample.values().end() ? 0 : time->second * sample.evidence().frequency_hz() / 1e9;
    if (cycles > 0) (*sample.mutable_values())[kIpc] = simulated.median() / cycles;
  }
  (*timed.mutable_metrics())[kIpc] = analysis::make_metric(ipc, kept_values(timed, kIpc));
}

void SimulatedCounts::add(const Simulation& pass) {
  if (pass.obstacle) obstacle_ = pass.obstacle;
  if (!pass.obstacle) counts_.push_back(static_cast<double>(pass.instructions));
}

double SimulatedCounts::spread() const {
  return (std::ranges::max(counts_) - std::ranges::min(counts_)) / analysis::median(counts_);
}

bool SimulatedCounts::are_enough(const analysis::PassCounts& needed) const {
  return obstacle_ || counts_.size() >= needed.to_be_apart ||
         (counts_.size() >= needed.to_be_exact && spread() <= kExactSpread);
}

v1::Metric SimulatedCounts::metric(const analysis::PassCounts& needed) const {
  if (obstacle_) return analysis::single_metric({.reason = *obstacle_});
  analysis::Figure kind{.name = kInstructions, .source = v1::SIMULATED, .scope = v1::USER};
  if (spread() > kExactSpread) {
    kind.note = fmt::format(
        "{} simulations spread over {:.2g}%, as the program does not always do the same",
        counts_.size(), 100 * spread());
  }
  v1::Metric metric = analysis::make_metric(kind, counts_);
  metric.set_exact(counts_.size() >= needed.to_be_exact && spread() <= kExactSpread);
  metric.set_low(std::ranges::min(counts_));
  metric.set_high(std::ranges::max(counts_));
  metric.mutable_passes()->Add(counts_.begin(), counts_.end());
  return metric;
}

void set_simulated(const v1::Metric& simulated, v1::Case& timed) {
  if (metric_of(timed, kInstructions).has_median()) keep_counted(timed);
  if (!timed.metrics().contains(kInstructions)) timed.add_metric_order(kInstructions);
  (*timed.mutable_metrics())[kInstructions] = simulated;
  if (timed.metrics().contains(kIpc) && !metric_of(timed, kIpc).has_median())
    estimate_ipc(simulated, timed);
}

}  // namespace counters::engine
