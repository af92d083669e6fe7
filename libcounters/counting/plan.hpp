// The events of a meter once they are open: their groups, and each one's source.
#pragma once

#include <string_view>
#include <vector>

#include "counters/group.hpp"
#include "libcounters/events/event_spec.hpp"
#include "libcounters/kernel/perf_group.hpp"

namespace counters::detail {

inline bool has(Flags flags, Flags flag) {
  return (static_cast<std::uint64_t>(flags) & static_cast<std::uint64_t>(flag)) != 0;
}

struct PlannedGroup {
  PerfGroup group;
  Counted counted = Counted::kByCore;
  bool allows_user_reads = false;
  int core_kind = -1;           ///< On a hybrid CPU, which core PMU it is on.
  std::size_t first_count = 0;  ///< The index of its leader among the members of all groups.
};

/// The group member that counts an event. On a hybrid CPU an event has one for each kind of core.
struct Part {
  std::size_t group = 0;
  std::size_t count = 0;  ///< The member's index among the members of all groups.
};

/// An event is counted by its parts if it has any, else by its fallback, else not at all.
struct PlannedEvent {
  Value blank;  ///< Everything about the value that does not depend on the span.
  std::vector<Part> parts;
  Fallback fallback = Fallback::kNone;
  double scale = 1;
  bool is_estimate = false;  ///< Its parts or fallback give CPU time, used to estimate cycles.
  /// True for a hardware event that has not yet been seen to count, so that a 0 cannot be trusted.
  bool may_be_dead = false;
};

/// Whether even an empty span adds to the event, so that a 0 can never be a true count.
inline bool counts_any_work(const Value& value) {
  return value.scope != Scope::kKernel &&
         (value.event == "cycles" || value.event == "instructions");
}

struct Plan {
  std::vector<PlannedGroup> groups;  ///< Enabled. Those of the core PMUs come last.
  std::size_t members = 0;           ///< The number of members in all groups.
  std::vector<PlannedEvent> events;
  /// Every kind of core has a group, so the times show which kinds the thread ran on.
  bool watches_all_core_kinds = false;
};

}  // namespace counters::detail
