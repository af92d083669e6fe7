// Opens events: chooses each one's source by trying it, and packs them into groups that run.
#pragma once

#include "libcounters/counting/plan.hpp"

namespace counters::detail {

/// Throws Error for unknown flags and for a name that is no event, before opening anything.
/// `own_event` comes last, and does not count against the list's limit.
Plan open_events(std::string_view events, Flags flags, System& system,
                 std::string_view own_event = {});

}  // namespace counters::detail
