#include "engine/sampling/sampler.hpp"

#include <algorithm>

#include "analysis/statistics/median.hpp"
#include "engine/sampling/rounds.hpp"

namespace counters::engine {
namespace {

void repeat_disturbed(const std::vector<v1::Case*>& cases, Rounds& rounds, bool may_repeat) {
  const std::uint32_t planned = rounds.taken();
  const std::uint32_t last_round = planned + (may_repeat ? most_repeats(planned) : 0);
  for (;;) {
    rounds.mark_disturbed();
    std::vector<std::uint32_t> lacking;
    for (v1::Case* each : cases) {
      set_surplus_aside(*each, planned);
      lacking.push_back(planned - count_kept(*each));
    }
    const std::uint32_t batch = std::min(std::ranges::max(lacking), last_round - rounds.taken());
    if (batch == 0) return;
    for (std::uint32_t step = 0; step < batch; ++step) {
      rounds.take_again([&](std::size_t index) { return step < lacking[index]; });
    }
  }
}

}  // namespace

SamplingOutcome take_samples(const std::vector<v1::Case*>& cases, Executor& executor,
                             Surroundings& surroundings, const Schedule& schedule,
                             const ProgressSink& progress) {
  Rounds rounds(cases, executor, surroundings, schedule, kFewestRounds, progress);
  while (rounds.has_planned_left()) rounds.take_planned();
  // Under a budget, enough for an interval will do.
  const std::uint32_t wanted = schedule.repeat.value_or(
      std::min<std::uint32_t>(rounds.taken(), analysis::kFewestForRankInterval));
  const bool is_once = schedule.spares_long_samples && schedule.repeat == 1U;
  repeat_disturbed(cases, rounds, !rounds.are_long() && !is_once);
  SamplingOutcome outcome{.next_round = schedule.first_round + rounds.taken(),
                          .were_long = rounds.are_long()};
  for (v1::Case* each : cases) keep_enough(*each, wanted, outcome);
  rounds.summarize();
  return outcome;
}

}  // namespace counters::engine
