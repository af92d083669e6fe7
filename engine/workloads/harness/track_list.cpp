#include "engine/workloads/harness/track_list.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <set>

#include "base/failure.hpp"
#include "engine/metrics/command_evidence.hpp"
#include "exchange/importing/unique_names.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t kMostBenchmarks = 2000;

/// A name that any side has twice is written in full on all sides, so that they still match.
void make_names_unique(std::vector<std::vector<Benchmark>>& listed) {
  std::set<std::string> ambiguous;
  for (const std::vector<Benchmark>& side : listed) {
    std::set<std::string> seen;
    for (const Benchmark& each : side) {
      if (!seen.insert(each.name).second) ambiguous.insert(each.name);
    }
  }
  for (std::vector<Benchmark>& side : listed) {
    exchange::UniqueNames names;
    for (Benchmark& each : side)
      each.name = names.claim(
          ambiguous.contains(each.name) && !each.full_name.empty() ? each.full_name : each.name);
  }
}

void keep_selected(const v1::HarnessSpec& spec, std::vector<std::vector<Benchmark>>& listed) {
  std::set<std::string> unmet(spec.cases().begin(), spec.cases().end());
  std::size_t kept = 0;
  for (std::vector<Benchmark>& side : listed) {
    std::erase_if(side, [&](const Benchmark& each) {
      const auto fits = [&](const std::string& part) { return boost::icontains(each.name, part); };
      std::erase_if(unmet, fits);
      if (spec.has_only()) return each.name != spec.only() && each.full_name != spec.only();
      return !spec.cases().empty() && std::ranges::none_of(spec.cases(), fits);
    });
    kept += side.size();
  }
  if (!unmet.empty() && !spec.has_only())
    throw Failure(Failure::kInvalid, "no benchmark has '{}' in its name", *unmet.begin());
  if (kept == 0) throw Failure(Failure::kWorkload, "there is no benchmark {}", spec.only());
  if (kept <= kMostBenchmarks) return;
  throw Failure(Failure::kInvalid,
                "{} benchmarks, over all sides, are past the limit of {}; choose some with --case "
                "or the harness's own filter",
                kept, kMostBenchmarks);
}

/// Short slices make many pairs, whose two sides meet the same machine. But where starting the
/// harness is slow, they would leave little of the time for measuring.
Nanoseconds slice_time(const v1::HarnessSpec& spec, const Slices& slices, std::size_t benchmarks) {
  if (spec.has_slice()) return from_proto(spec.slice());
  const auto sharing = static_cast<std::int64_t>(slices.harness(0).is_batched() ? benchmarks : 1);
  return std::clamp<Nanoseconds>(slices.starting_time() / 2 / sharing, 2ms, 100ms);
}

/// As for any command, a second thread is enough.
bool has_used_several_cores(const launcher::Outcome& outcome) {
  constexpr double kBusyCores = 1.25, kStartingNs = 500e3;
  return outcome.had_threads ||
         cpu_ns_of(outcome) > kStartingNs + kBusyCores * static_cast<double>(outcome.wall_ns);
}

void try_out_side(Tracks& tracks, std::size_t side, Nanoseconds time, Slices& slices,
                  const ProgressSink& progress) {
  const Harness& harness = slices.harness(side);
  std::vector<std::vector<Lane*>> groups;
  std::map<const Lane*, Track*> track_of;
  for (Track& track : tracks) {
    const auto lane = std::ranges::find(track.lanes, side, &Lane::side);
    if (lane == track.lanes.end() || lane->benchmark.failure) continue;
    lane->length = {time, harness.users_iterations()};
    if (groups.empty() || !harness.is_batched()) groups.emplace_back();
    groups.back().push_back(&*lane);
    track_of[&*lane] = &track;
  }
  for (const std::vector<Lane*>& group : groups) {
    progress("trying out " + group.front()->benchmark.name, 0);
    execute_lanes(
        group, false, [&](const Slice& slice) { return slices.try_out(slice); },
        [&](Lane& lane, const SliceResult& result, const SliceOutcome& outcome) {
          lane.trial = result;
          if (has_used_several_cores(outcome.process)) track_of[&lane]->is_parallel = true;
        });
  }
}

}  // namespace

Tracks make_tracks(std::vector<std::vector<Benchmark>> listed, const v1::HarnessSpec& spec,
                   Slices& slices, const ProgressSink& progress,
                   std::vector<std::string>& all_names) {
  make_names_unique(listed);
  keep_selected(spec, listed);
  Tracks tracks;
  std::map<std::string, Track*> by_name;  // Null for another shard's.
  for (std::size_t side = 0; side < listed.size(); ++side) {
    for (Benchmark& each : listed[side]) {
      const auto [known, is_new] = by_name.try_emplace(each.name);
      Track*& track = known->second;
      const std::size_t shard =
          each.may_be_other_output ? 0 : all_names.size() % std::max(spec.shards(), 1U);
      if (is_new && shard == spec.shard()) {
        track = &tracks.emplace_back();
        track->name = each.name;
        track->is_compared = listed.size() > 1;
      }
      if (is_new && !each.may_be_other_output) all_names.push_back(each.name);
      if (track != nullptr) track->lanes.emplace_back(side, std::move(each));
    }
  }
  if (tracks.empty()) return tracks;
  const Nanoseconds time = slice_time(spec, slices, tracks.size());
  for (std::size_t side = 0; side < listed.size(); ++side)
    try_out_side(tracks, side, time, slices, progress);
  return tracks;
}

}  // namespace counters::engine
