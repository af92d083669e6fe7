// From what was counted during a span to its figures, with stand-ins for what the machine cannot
// count. Pure.
#pragma once

#include <optional>
#include <vector>

#include "analysis/evidence/figure.hpp"
#include "counters/reading.hpp"

namespace counters::engine {

/// One span, summed over its threads.
struct SpanTotals {
  std::vector<analysis::Figure> events;
  double wall_ns = 0;  ///< From the first thread's start to the last one's end.
  double cpu_ns = 0;
  double user_ns = 0;  ///< By the kernel's ticks.
  double faults = 0;
  double system_ns = 0;  ///< By the kernel's ticks; for work that makes system calls.
  std::optional<double> probed_hz;
};

/// Whether its CPU time may stand for its time in user space.
bool stayed_in_user_space(const SpanTotals& span);

// Where it may not: why a figure of user space is missing, or what it is.
inline constexpr char kUserTimeTooShort[] =
    "much of the time is spent in the kernel, and the rest is too short for the kernel's ticks "
    "to tell apart; use a PMU, or work that takes 0.1 s in user space";
inline constexpr char kOfUserSpaceAlone[] =
    "of user space alone, by the kernel's ticks, while cycles include the kernel";

/// What an event is however it was spelled, and whether it can be counted at all. Decided once, so
/// that a run's samples have one source even if a counter misses one of them.
struct EventRole {
  std::string event;  ///< Without aliases and modifiers.
  bool is_counted = true;
  v1::Scope asked = v1::ALL;
};

/// The reading's events, without wall time and IPC.
std::vector<analysis::Figure> event_figures(const Reading& reading);
/// In the order of event_figures.
std::vector<EventRole> event_roles(const Reading& trial);

EventRole role_of(const std::string& name, const std::string& event, bool is_counted);

/// Sets the evidence's coverage to the least of its own and the reading's.
void add_coverage(const Reading& reading, v1::Evidence& evidence);

struct SpanWork {
  std::uint32_t calls = 1;
  std::uint64_t bytes = 0;         ///< Of one call; 0 gives no throughput.
  analysis::Figure traced;         ///< The instructions of one call, or why they were not traced.
  bool is_all_user_space = false;  ///< By its nature, it makes no system call and takes no fault.
};

/// Per call, in display order: the time, the events with their quotients, and the clock speed.
std::vector<analysis::Figure> span_figures(const SpanTotals& span,
                                           const std::vector<EventRole>& roles,
                                           const SpanWork& work);

}  // namespace counters::engine
