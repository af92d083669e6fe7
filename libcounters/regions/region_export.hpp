// Writes the region totals to the descriptor in COUNTERS_REGIONS_FD when the process exits.
#pragma once

namespace counters::detail {

/// Called when a region first begins, so that a process without regions writes nothing.
void export_regions_at_exit() noexcept;

}  // namespace counters::detail
