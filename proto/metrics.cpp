#include "proto/metrics.hpp"

#include <algorithm>

namespace counters {
namespace {

constexpr MetricTraits kMetrics[] = {
    {.name = kWallTime, .heading = "time", .unit = "ns", .origin = MetricTraits::kEveryRun},
    {.name = kUserTime,
     .heading = "user time",
     .unit = "ns",
     .origin = MetricTraits::kEveryRun,
     .follows_time = true},
    {.name = kSystemTime,
     .heading = "system time",
     .unit = "ns",
     .origin = MetricTraits::kEveryRun,
     .follows_time = true},
    {.name = kMaxRss,
     .heading = "peak memory",
     .unit = "bytes",
     .origin = MetricTraits::kEveryRun,
     .is_steady = true},
    {.name = kFrequency,
     .heading = "clock",
     .unit = "Hz",
     .origin = MetricTraits::kEveryRun,
     .higher_is_better = true,
     .follows_time = true},
    {.name = kThroughput,
     .unit = "bytes/s",
     .origin = MetricTraits::kSomeRuns,
     .higher_is_better = true,
     .follows_time = true},
    {.name = kCalls, .origin = MetricTraits::kSomeRuns, .is_steady = true},
    {.name = kIpc,
     .heading = "IPC",
     .origin = MetricTraits::kQuotient,
     .higher_is_better = true,
     .numerator = kInstructions,
     .denominator = kCycles},
    {.name = kTaskClock, .heading = "CPU time", .follows_time = true},
    {.name = "cpu-time", .follows_time = true},
    {.name = kInstructions, .is_steady = true},
    {.name = kBranches, .is_steady = true},
    {.name = kAllocations, .origin = MetricTraits::kTranslated, .is_steady = true},
    {.name = kMaxStack,
     .heading = "peak stack",
     .unit = "bytes",
     .origin = MetricTraits::kTranslated,
     .is_steady = true},
    {.name = "branch-instructions", .is_steady = true},
    {.name = kPageFaults, .heading = "page faults", .is_steady = true},
    {.name = "faults", .is_steady = true},
    {.name = "minor-faults", .is_steady = true},
    {.name = "B/op", .is_steady = true},
    {.name = "allocs/op", .is_steady = true},
};

}  // namespace

std::span<const MetricTraits> known_metrics() { return kMetrics; }

const MetricTraits& traits_of(std::string_view name) {
  static constexpr MetricTraits kUnknown;
  const auto* found = std::ranges::find(kMetrics, name, &MetricTraits::name);
  return found != std::end(kMetrics) ? *found : kUnknown;
}

std::string_view without_modifier(std::string_view name) { return name.substr(0, name.find(':')); }

}  // namespace counters
