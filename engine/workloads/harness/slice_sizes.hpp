// Chooses how long the slices of a benchmark are, and their iterations where those can be fixed.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

/// Requires the track's trials. With `may_lengthen`, a benchmark whose short slices give another
/// figure than a long one gets longer slices.
void size_slices(Track& track, Slices& slices, bool may_lengthen);

}  // namespace counters::engine
