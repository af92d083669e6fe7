// Turns the counts of a span into its figures, with estimated or traced values for events that the
// machine cannot count. The functions are pure.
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
  double user_ns = 0;  ///< From the kernel's tick-based accounting.
  double faults = 0;
  double system_ns = 0;  ///< Also tick-based. Set for work that makes system calls.
  std::optional<double> probed_hz;
};

/// Whether the span spent so little time in the kernel that its CPU time can serve as its user
/// time.
bool stayed_in_user_space(const SpanTotals& span);

// For a span that did not stay in user space: the reason given when a user-space figure is missing,
// and the note given when it is present.
inline constexpr char kUserTimeTooShort[] =
    "much of the time is spent in the kernel, and the rest is too short for the kernel's ticks "
    "to tell apart; use a PMU, or work that takes 0.1 s in user space";
inline constexpr char kOfUserSpaceAlone[] =
    "covers user space alone, timed by the kernel's ticks, whereas cycles include the kernel";

/// An event's canonical name, and whether the event can be counted at all. This is decided once for
/// a run, so that all its samples have the same source even if a counter fails in one of them.
struct EventRole {
  std::string event;  ///< Without aliases and modifiers.
  bool is_counted = true;
  v1::Scope asked = v1::ALL;
};

/// The reading's events, without wall time and IPC.
std::vector<analysis::Figure> event_figures(const Reading& reading);
/// The role of each event of `trial`, in the same order as event_figures.
std::vector<EventRole> event_roles(const Reading& trial);

EventRole role_of(const std::string& name, const std::string& event, bool is_counted);

/// Lowers the coverage in `evidence` to the smallest ratio of running to enabled time in `reading`.
void add_coverage(const Reading& reading, v1::Evidence& evidence);

struct SpanWork {
  std::uint32_t calls = 1;
  std::uint64_t bytes = 0;  ///< Bytes processed by one call. If 0, no throughput is reported.
  analysis::Figure traced;  ///< The instructions of one call, or why they were not traced.
  /// The work is known to make no system calls and to take no page faults.
  bool is_all_user_space = false;
};

/// The span's figures per call, in display order: the time, the events with their quotients, and
/// the clock speed.
std::vector<analysis::Figure> span_figures(const SpanTotals& span,
                                           const std::vector<EventRole>& roles,
                                           const SpanWork& work);

}  // namespace counters::engine
