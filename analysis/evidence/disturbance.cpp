#include "analysis/evidence/disturbance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <cmath>

#include "analysis/statistics/median.hpp"

namespace counters::analysis {
namespace {

constexpr double kDeviations = 5;

struct Bounds {
  double floor, ceiling;
};

constexpr Bounds kClockShare{0.03, 0.20};
constexpr Bounds kOffCpuShare{0.01, 0.10};
constexpr Bounds kStealShare{0.15, 0.30};  // One tick in a window of 0.1 s is already 0.1.
constexpr Bounds kSiblingLoad{0.25, 0.50};

double limit(const std::vector<double>& values, Bounds bounds) {
  if (values.empty()) return bounds.floor;
  return std::clamp(median(values) + kDeviations * robust_deviation(values), bounds.floor,
                    bounds.ceiling);
}

/// Of the sample's clock speeds, the one farthest from `usual_hz`. A probe after a sample may show
/// the workload's own effect on the clock, but so does the usual speed of that case.
double farthest_hz(const v1::Evidence& evidence, double usual_hz) {
  // What followed a command's own sleep may be its doing.
  if (evidence.slept())
    return evidence.has_clock_before_hz() ? evidence.clock_before_hz() : usual_hz;
  double farthest = evidence.frequency_hz();
  if (evidence.has_clock_before_hz() && evidence.has_clock_after_hz()) {
    const double step = evidence.clock_after_hz() - evidence.clock_before_hz();
    farthest += std::copysign(step / 2, farthest - usual_hz);
  }
  return farthest;
}

}  // namespace

NoiseLimits::NoiseLimits(std::span<const v1::Evidence* const> evidence) {
  std::vector<double> speeds, off_cpu, steal, siblings, clock_shares;
  for (const v1::Evidence* each : evidence) {
    if (each->slept() && each->has_clock_before_hz()) speeds.push_back(each->clock_before_hz());
    if (!each->slept() && each->has_frequency_hz()) speeds.push_back(each->frequency_hz());
    if (each->has_off_cpu_share()) off_cpu.push_back(each->off_cpu_share());
    if (each->has_steal_share()) steal.push_back(each->steal_share());
    if (each->has_sibling_load()) siblings.push_back(each->sibling_load());
  }
  if (!speeds.empty()) usual_hz_ = median(speeds);
  for (const v1::Evidence* each : evidence) {
    if (!usual_hz_ || !each->has_frequency_hz()) continue;
    clock_shares.push_back(std::abs(farthest_hz(*each, *usual_hz_) / *usual_hz_ - 1));
  }
  clock_share_ = limit(clock_shares, kClockShare);
  off_cpu_share_ = limit(off_cpu, kOffCpuShare);
  steal_share_ = limit(steal, kStealShare);
  sibling_load_ = limit(siblings, kSiblingLoad);
}

std::optional<std::string> NoiseLimits::disturbance(const v1::Evidence& evidence) const {
  if (evidence.migrations() > 0) return "migration: it moved to another CPU";
  if (evidence.thermal_throttles() > 0) return "thermal throttling: the CPU was too hot";
  // A preemption or a throttling that cost no time worth mentioning is no ground.
  if (evidence.off_cpu_share() > off_cpu_share_) {
    const char* cause = evidence.preemptions() > 0 ? "preemption" : "lost time";
    if (evidence.cgroup_throttled_ns() > 0) cause = "cgroup throttling";
    return fmt::format("{}: off the CPU for {:.1f}% of the sample", cause,
                       100 * evidence.off_cpu_share());
  }
  if (evidence.steal_share() > steal_share_) {
    return fmt::format("steal time: the hypervisor took {:.0f}%", 100 * evidence.steal_share());
  }
  if (evidence.sibling_load() > sibling_load_) {
    return fmt::format("sibling load: {:.0f}% busy", 100 * evidence.sibling_load());
  }
  if (usual_hz_ && evidence.has_frequency_hz()) {
    const double hz = farthest_hz(evidence, *usual_hz_);
    if (std::abs(hz / *usual_hz_ - 1) > clock_share_) {
      return fmt::format("clock speed: {:.2f} GHz against the usual {:.2f}", hz / 1e9,
                         *usual_hz_ / 1e9);
    }
  }
  return std::nullopt;
}

bool is_one_sided(std::size_t only_first, std::size_t only_second) {
  constexpr double kAlpha = 0.01;
  const auto [fewer, more] = std::minmax(only_first, only_second);
  if (more <= 2 * fewer) return false;
  const boost::math::binomial by_chance(static_cast<double>(fewer + more), 0.5);
  return 2 * boost::math::cdf(by_chance, static_cast<double>(fewer)) <= kAlpha;
}

bool is_clock_steady(const std::vector<double>& earlier_hz, const std::vector<double>& later_hz) {
  constexpr Bounds kStep{0.01, 0.05};
  const double hz = median(later_hz);
  // The quieter block sets the tolerance, as a ramp inflates the spread of the block that has it.
  const double noise = std::min(robust_deviation(earlier_hz), robust_deviation(later_hz)) / hz;
  return std::abs(median(earlier_hz) / hz - 1) <= std::clamp(noise, kStep.floor, kStep.ceiling);
}

}  // namespace counters::analysis
