// What the product knows about each metric that has a fixed name. Any other metric is an event or
// another tool's figure, and gets the defaults.
#pragma once

#include <span>
#include <string_view>

namespace counters {

/// The metrics that are no perf events.
inline constexpr char kWallTime[] = "wall-time";
inline constexpr char kThroughput[] = "throughput";
inline constexpr char kIpc[] = "ipc";
inline constexpr char kFrequency[] = "frequency";
inline constexpr char kUserTime[] = "user-time";
inline constexpr char kSystemTime[] = "system-time";
inline constexpr char kMaxRss[] = "max-rss";
inline constexpr char kWaiting[] = "waiting";
inline constexpr char kCalls[] = "calls";
/// The event that a simulation stands in for.
inline constexpr char kInstructions[] = "instructions";
/// What a PMU counted, where a simulation has taken the event's name.
inline constexpr char kCountedInstructions[] = "counted-instructions";
/// The other metrics that the translator gives.
inline constexpr char kBranches[] = "branches";
inline constexpr char kAllocations[] = "allocations";
inline constexpr char kMaxStack[] = "max-stack";
inline constexpr char kCycles[] = "cycles";
inline constexpr char kTaskClock[] = "task-clock";
inline constexpr char kPageFaults[] = "page-faults";

/// The tools that give SIMULATED counts.
inline constexpr char kTranslator[] = "translator";
inline constexpr char kValgrind[] = "valgrind";

struct MetricTraits {
  enum Origin {
    kEvent,       ///< Or another tool's figure.
    kEveryRun,    ///< Every run of a command has it, without being asked.
    kSomeRuns,    ///< The product makes it for some workloads, so no event may take its name.
    kTranslated,  ///< Only the translator gives it.
    kQuotient,    ///< `numerator` over `denominator`, wherever a run has both of those events.
    kOfSet,       ///< It comes with `--metrics SET`, from events that are not shown.
  };

  std::string_view name;
  std::string_view heading;  ///< In tables and plots, where that is not the name.
  std::string_view unit;     ///< Of one that the product makes.
  Origin origin = kEvent;
  bool higher_is_better = false;
  bool is_steady = false;     ///< Separate runs of the same code give nearly the same value.
  bool follows_time = false;  ///< It mostly changes with the time, and so tells little of its own.
  std::string_view numerator, denominator;
  std::string_view set;
};

std::span<const MetricTraits> known_metrics();

/// Those of a metric that is not in the table have no name.
const MetricTraits& traits_of(std::string_view name);

inline bool is_quotient(std::string_view name) {
  return traits_of(name).origin == MetricTraits::kQuotient;
}

/// `instructions` for `instructions:u`.
std::string_view without_modifier(std::string_view name);

}  // namespace counters
