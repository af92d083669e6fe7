// One benchmark across the sides of a run, with what has been measured of it.
#pragma once

#include <deque>

#include "analysis/evidence/recorder.hpp"
#include "engine/workloads/harness/slices.hpp"

namespace counters::engine {

/// The benchmark on one side that has it.
struct Lane {
  Lane(std::size_t of_side, Benchmark listed) : side(of_side), benchmark(std::move(listed)) {}
  Lane(const Lane&) = delete;

  std::size_t side;
  Benchmark benchmark;  ///< Its `failure` is also set by a slice that fails later.
  SliceResult trial;
  SliceLength length;
  v1::Case recorded;
  analysis::Recorder recorder{recorded};
};

struct Track {
  /// The lanes to measure: those that have not failed, if they can be compared with the baseline.
  std::vector<Lane*> live_lanes();
  std::vector<v1::Case*> live_cases();
  Slice slice_of(const Lane& lane) const {
    return {lane.side, {&lane.benchmark}, lane.length, is_parallel};
  }
  /// Makes the metrics of the live lanes from their samples.
  void summarize();

  std::string name;
  bool is_compared = false;
  std::deque<Lane> lanes;  ///< By their side.
  bool is_parallel = false;
};
using Tracks = std::deque<Track>;

/// Executes a slice of all `lanes`, which are of one side, and gives `take` each result that has
/// figures. Sets the failure of the others. If a lane ends the process, the rest get a new one.
void execute_lanes(std::vector<Lane*> lanes, bool is_parallel,
                   const std::function<SliceOutcome(const Slice&)>& execute,
                   const std::function<void(Lane&, const SliceResult&, const SliceOutcome&)>& take);

}  // namespace counters::engine
