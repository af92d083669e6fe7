// Opens events: chooses each one's source by trying it, and packs them into groups that run.
#pragma once

#include "libcounters/counting/plan.hpp"

namespace counters::detail {

/// Throws Error, before opening anything, for unknown flags or an unknown event name. `own_event`
/// is an extra event for the library's own use. It comes last, and does not count against the limit
/// on the number of events.
Plan open_events(std::string_view events, Flags flags, System& system,
                 std::string_view own_event = {});

}  // namespace counters::detail
