#include "engine/workloads/harness/slice_sampler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <random>

#include "analysis/compare/comparison.hpp"
#include "analysis/statistics/median.hpp"
#include "analysis/statistics/orders.hpp"
#include "engine/host/surroundings.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

class SliceSampler {
 public:
  SliceSampler(Tracks& tracks, Slices& slices, const SliceSchedule& schedule,
               const ProgressSink& progress)
      : slices_(slices),
        schedule_(schedule),
        progress_(progress),
        total_(tracks.size()),
        budget_(schedule.budget),
        surroundings_("/", slices.place(true).cpus, slices.place(true).siblings) {
    for (Track& track : tracks) {
      if (!track.live_lanes().empty())
        open_.push_back({&track, {slices.sides(), std::random_device()()}});
    }
    for (std::size_t side = 0; side < slices.sides(); ++side)
      is_batched_ = is_batched_ || slices.harness(side).is_batched();
    wanted_ = schedule.repeat.value_or(compares() ? wanted_pairs(slices.sides(), verdicts())
                                                  : analysis::kFewestForRankInterval);
  }

  SamplingOutcome sample() && {
    for (std::uint32_t next_look = kFewestRounds; !open_.empty();) {
      take_round();
      if (++rounds_ == 1 && !budget_) budget_ = default_budget();
      const bool is_spent = schedule_.repeat ? rounds_ >= wanted_ : has_spent_budget();
      if (!is_spent && rounds_ < next_look) continue;
      // Any look is allowed. They grow apart only because each costs more than the last.
      next_look = std::max(rounds_ + 1 + rounds_ / 10, wanted_ * 2 / 3);
      surroundings_.flush();
      std::erase_if(open_, [&](const Open& each) { return try_to_finish(*each.track, is_spent); });
    }
    return std::move(outcome_);
  }

 private:
  using Clock = std::chrono::steady_clock;
  struct Open {
    Track* track;
    analysis::BalancedOrders orders;
  };

  bool compares() const { return slices_.sides() > 1; }
  v1::CompareSpec verdicts() const { return schedule_.verdicts.value_or(v1::CompareSpec()); }

  /// A multiple of the first round, as harnesses differ a thousandfold in what a slice takes.
  Nanoseconds default_budget() const {
    using std::chrono::seconds;
    const Nanoseconds round = Clock::now() - began_;
    if (!schedule_.verdicts) return std::clamp<Nanoseconds>(20 * round, seconds(2), seconds(10));
    const Nanoseconds most = seconds(std::max<std::size_t>(60, 2 * total_)) * (slices_.sides() - 1);
    return std::clamp<Nanoseconds>((verdicts().has_fail_above() ? 200 : 60) * round, seconds(10),
                                   most);
  }

  bool has_spent_budget() const {
    // Without a verdict to reach, slow slices are not worth the wait for an interval.
    const std::uint32_t fewest = schedule_.verdicts ? wanted_ : kFewestRounds;
    return rounds_ >= schedule_.most_rounds ||
           (rounds_ >= fewest && Clock::now() - began_ >= *budget_);
  }

  void take_round() {
    if (is_batched_) return take_slices(open_);
    for (Open& each : open_) take_slices({&each, 1});
  }

  void take_slices(std::span<Open> group) {
    report(group);
    for (const std::size_t side : group.front().orders.next()) {
      std::vector<Lane*> lanes;
      bool is_parallel = false;
      for (const Open& each : group) {
        for (Lane* lane : each.track->live_lanes()) {
          if (lane->side == side) lanes.push_back(lane);
        }
        is_parallel = is_parallel || each.track->is_parallel;
      }
      if (slices_.harness(side).is_batched()) take_slice(lanes, is_parallel);
      for (Lane* lane : slices_.harness(side).is_batched() ? std::vector<Lane*>() : lanes)
        take_slice({lane}, is_parallel);
    }
  }

  void take_slice(const std::vector<Lane*>& lanes, bool is_parallel) {
    const auto execute = [&](const Slice& slice) {
      surroundings_.begin_sample();
      return slices_.time(slice);
    };
    execute_lanes(lanes, is_parallel, execute,
                  [&](Lane& lane, const SliceResult& result, const SliceOutcome& outcome) {
                    v1::Sample& sample = lane.recorder.add(result.figures);
                    sample.set_round(rounds_);
                    sample.set_calls(static_cast<std::uint32_t>(
                        std::clamp<double>(result.iterations, 1, UINT32_MAX)));
                    *sample.mutable_evidence() = outcome.evidence;
                    surroundings_.end_sample(*sample.mutable_evidence());
                  });
  }

  void report(std::span<const Open> group) const {
    const auto share = [](auto part, auto whole) {
      return static_cast<double>(part) / static_cast<double>(whole);
    };
    double done = share(total_ - open_.size(), total_);
    if (schedule_.repeat)
      done = share(rounds_, wanted_);
    else if (budget_)
      done = std::max(done, share((Clock::now() - began_).count(), budget_->count()));
    progress_(fmt::format("round {}, {} of {} benchmarks left{}", rounds_ + 1, open_.size(), total_,
                          group.size() == 1 ? ": " + group.front().track->name : ""),
              done);
  }

  /// Sets samples aside, and returns whether the track needs no more.
  bool try_to_finish(Track& track, bool is_spent) {
    const std::vector<v1::Case*> cases = track.live_cases();
    if (cases.empty()) return true;
    if (!is_spent && (schedule_.repeat || !schedule_.verdicts)) return false;
    set_disturbed_aside(cases);
    const std::uint32_t most = schedule_.repeat.value_or(UINT32_MAX);
    const auto one_sided = keep_all_if_one_sided(cases);
    if (!compares()) set_surplus_aside(*cases.front(), most);
    const std::uint32_t kept =
        compares() ? set_aside_whole_pairs(cases, most) : count_kept(*cases.front());
    if (is_spent) {
      const std::uint32_t enough = std::min(wanted_, rounds_);
      const bool may_repeat = schedule_.repeat > 1U && rounds_ < wanted_ + most_repeats(wanted_);
      if (kept < enough && may_repeat) return false;
      if (compares())
        keep_enough_pairs(cases, enough, schedule_.repeat, outcome_);
      else
        keep_enough(*cases.front(), enough, outcome_);
    }
    track.summarize();
    if (!is_spent && !is_settled(cases, kept)) return false;
    if (one_sided) outcome_.one_sided = track.name;
    return true;
  }

  bool is_settled(const std::vector<v1::Case*>& cases, std::uint32_t pairs) const {
    const auto lacks_metric = [&](const v1::Case* of) {
      return !metric_of(*of, verdicts().metric()).has_median();
    };
    return pairs > 0 &&
           (std::ranges::any_of(cases, lacks_metric) || analysis::is_decided(cases, verdicts()));
  }

  Slices& slices_;
  const SliceSchedule& schedule_;
  const ProgressSink& progress_;
  std::size_t total_;
  std::optional<Nanoseconds> budget_;
  Surroundings surroundings_;
  std::vector<Open> open_;
  bool is_batched_ = false;
  std::uint32_t wanted_ = 0, rounds_ = 0;
  Clock::time_point began_ = Clock::now();
  SamplingOutcome outcome_;
};

}  // namespace

SamplingOutcome sample_slices(Tracks& tracks, Slices& slices, const SliceSchedule& schedule,
                              const ProgressSink& progress) {
  return SliceSampler(tracks, slices, schedule, progress).sample();
}

}  // namespace counters::engine
