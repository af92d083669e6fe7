#include "proto/metrics.hpp"

#include <algorithm>

namespace counters {
namespace {

constexpr MetricTraits of_set(std::string_view set, std::string_view name, std::string_view unit,
                              bool higher_is_better = false) {
  return {.name = name,
          .unit = unit,
          .origin = MetricTraits::kOfSet,
          .higher_is_better = higher_is_better,
          .set = set};
}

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
    {.name = kWaiting, .unit = "ns", .origin = MetricTraits::kEveryRun, .follows_time = true},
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
    of_set("topdown", "frontend-bound", "%"),
    of_set("topdown", "backend-bound", "%"),
    of_set("topdown", "bad-speculation", "%"),
    of_set("topdown", "retiring", "%", true),
    of_set("cache", "l1d-miss-rate", "%"),
    of_set("cache", "l1d-mpki", ""),
    of_set("cache", "l1i-mpki", ""),
    of_set("cache", "cache-miss-rate", "%"),
    of_set("cache", "cache-mpki", ""),
    of_set("branch", "branch-miss-rate", "%"),
    of_set("branch", "branch-mpki", ""),
    of_set("tlb", "dtlb-miss-rate", "%"),
    of_set("tlb", "dtlb-mpki", ""),
    of_set("tlb", "itlb-mpki", ""),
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
