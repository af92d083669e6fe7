// Finds the benchmarks to measure, and pairs them across the sides.
#pragma once

#include "engine/workloads/harness/track.hpp"

namespace counters::engine {

/// `listed` has each side's benchmarks. Executes each that the request selects once, which is also
/// its warm-up. Throws an INVALID Failure if a --case matches nothing. `all_names` gets the
/// selected benchmarks of all shards, without any that may be other output.
Tracks make_tracks(std::vector<std::vector<Benchmark>> listed, const v1::HarnessSpec& spec,
                   Slices& slices, const ProgressSink& progress,
                   std::vector<std::string>& all_names);

}  // namespace counters::engine
