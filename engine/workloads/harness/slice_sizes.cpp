#include "engine/workloads/harness/slice_sizes.hpp"

#include <algorithm>
#include <cmath>

namespace counters::engine {
namespace {

/// Long enough for caches to be warm, and for a garbage collector to reuse its heap.
constexpr Nanoseconds kReferenceSlice = std::chrono::milliseconds(32);

double time_per_iteration(const SliceResult& result) {
  const auto time = std::ranges::find(result.figures, kWallTime, &analysis::Figure::name);
  return time == result.figures.end() ? 0 : time->value.value_or(0);
}

/// The time per iteration of one slice, less what the machine took from it. 0 if it fails.
double time_lane(const Track& track, Lane& lane, const SliceLength& length, Slices& slices) {
  double each_ns = 0;
  const SliceLength usual = std::exchange(lane.length, length);
  execute_lanes(
      {&lane}, track.is_parallel, [&](const Slice& slice) { return slices.time(slice); },
      [&](Lane&, const SliceResult& result, const SliceOutcome& outcome) {
        each_ns = time_per_iteration(result) * (1 - outcome.evidence.off_cpu_share());
      });
  lane.length = usual;
  return each_ns;
}

SliceLength length_for(Nanoseconds time, double each_ns, const Lane& lane) {
  constexpr double kMostIterations = 1e9;
  const double wanted =
      each_ns > 0 ? static_cast<double>(time.count()) / each_ns : lane.trial.iterations;
  return {time, static_cast<std::uint64_t>(std::clamp(std::round(wanted), 1.0, kMostIterations))};
}

/// A short slice may be mostly cold caches and the page faults of a fresh heap, which would dilute
/// a change in the benchmark's own work. Returns the shortest time, from `time` on, that is not.
Nanoseconds faithful_time(const Track& track, Lane& lane, Nanoseconds time, double reference_ns,
                          Slices& slices) {
  constexpr double kTolerance = 1.2;
  const auto agrees = [&] {
    const double ratio =
        time_lane(track, lane, length_for(time, reference_ns, lane), slices) / reference_ns;
    return lane.benchmark.failure || (ratio < kTolerance && ratio > 1 / kTolerance);
  };
  // One slice may disagree by chance, so it takes two.
  for (int misses = 0; time < kReferenceSlice && !agrees();) {
    if (++misses % 2 == 0) time = std::min(4 * time, kReferenceSlice);
  }
  return time;
}

}  // namespace

void size_slices(Track& track, Slices& slices, bool may_lengthen) {
  std::vector<Lane*> lanes = track.live_lanes();
  // A harness that picks its own iterations warms up while it does that.
  if (std::ranges::any_of(lanes, [&](const Lane* lane) {
        return slices.harness(lane->side).why_not_fixed() != nullptr;
      }))
    return;
  std::erase_if(lanes, [](const Lane* lane) { return lane->length.iterations.has_value(); });
  std::map<const Lane*, double> each_ns;
  Nanoseconds time{};
  double slowest_ns = 0;
  for (Lane* lane : lanes) {
    double& own_ns = each_ns[lane] = time_per_iteration(lane->trial);
    time = std::max(time, lane->length.time);
    if (may_lengthen && own_ns > 0 &&
        own_ns * lane->trial.iterations < static_cast<double>(kReferenceSlice.count()) / 2) {
      own_ns = time_lane(track, *lane, {kReferenceSlice}, slices);
      if (own_ns > 0) time = faithful_time(track, *lane, time, own_ns, slices);
    }
    slowest_ns = std::max(slowest_ns, own_ns);
  }
  // The cost of an iteration may depend on their number, so sides of similar speed get the same.
  constexpr double kSimilar = 4;
  for (Lane* lane : lanes) {
    const double own_ns = each_ns[lane];
    lane->length = length_for(time, own_ns * kSimilar >= slowest_ns ? slowest_ns : own_ns, *lane);
  }
}

}  // namespace counters::engine
