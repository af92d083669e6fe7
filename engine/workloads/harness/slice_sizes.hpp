// Chooses the iterations of a benchmark's slices, where the harness lets us fix them.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

/// Requires the track's trials. With `may_lengthen`, a benchmark whose short slices give another
/// figure than a long one gets longer slices.
void size_slices(Track& track, Slices& slices, bool may_lengthen);

}  // namespace counters::engine
