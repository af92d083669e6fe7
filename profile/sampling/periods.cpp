#include "profile/sampling/periods.hpp"

#include <algorithm>
#include <utility>

#include "engine/host/system_files.hpp"

namespace counters::profile {
namespace {

constexpr double kUsualRate = 1000;
// A thread's first sample comes after a whole period, so a very short one needs a higher rate.
constexpr double kHighestRate = 4000;
constexpr double kSamplesOfAShortThread = 20;
/// How long the reader of a ring may have to wait for a core.
constexpr double kLongestDelaySeconds = 0.02;
constexpr double kMostWaitStacksASecond = 1000;

}  // namespace

void PeriodChoice::note(double cpu_ns, double wall_ns, std::uint64_t switches) {
  cpu_ns_ = std::max(cpu_ns_, cpu_ns);
  switch_rate_ =
      std::max(switch_rate_, 1e9 * static_cast<double>(switches) / std::max(wall_ns, 1e7));
}

Periods PeriodChoice::next() {
  const double cpu_ns = std::exchange(cpu_ns_, 0);
  const auto limit = engine::read_number("/proc/sys/kernel/perf_event_max_sample_rate");
  const double wanted = cpu_ns > 0 ? kSamplesOfAShortThread * 1e9 / cpu_ns : kUsualRate;
  const double rate = std::min({std::clamp(wanted, kUsualRate, kHighestRate),
                                static_cast<double>(ring_samples_) / kLongestDelaySeconds,
                                std::max(static_cast<double>(limit.value_or(INT32_MAX)) / 3, 1.0)});
  // A fixed period could keep step with the program, and always meet the same part of it.
  const double seconds = std::uniform_real_distribution(0.8, 1.2)(random_) / rate;
  const auto waits =
      static_cast<std::uint64_t>(std::exchange(switch_rate_, 0) / kMostWaitStacksASecond);
  return {static_cast<std::uint64_t>(seconds * 1e9), waits | 1};
}

}  // namespace counters::profile
