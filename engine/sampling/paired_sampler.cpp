// Every round is whole here, so the samples at one index are partners.
#include <algorithm>

#include "analysis/compare/comparison.hpp"
#include "engine/sampling/rounds.hpp"
#include "engine/sampling/sampler.hpp"

namespace counters::engine {
SamplingOutcome take_pairs(const std::vector<v1::Case*>& cases, Executor& executor,
                           Surroundings& surroundings, const Schedule& schedule,
                           const v1::CompareSpec& spec, const ProgressSink& progress) {
  const std::uint32_t wanted = schedule.repeat.value_or(wanted_pairs(cases.size(), spec));
  Rounds rounds(cases, executor, surroundings, schedule, wanted, progress);
  std::uint32_t pairs = 0;
  SamplingOutcome outcome;
  const auto is_decided = [&] {
    rounds.mark_disturbed();
    outcome = {.next_round = rounds.taken(), .one_sided = keep_all_if_one_sided(cases)};
    pairs = set_aside_whole_pairs(cases, schedule.repeat.value_or(UINT32_MAX));
    rounds.summarize();
    return !schedule.repeat && analysis::is_decided(cases, spec);
  };

  // Any look is allowed. They grow apart only because each costs more than the last.
  for (std::uint32_t next_look = kFewestRounds; rounds.has_planned_left();) {
    rounds.take_planned();
    if (schedule.repeat || rounds.taken() < next_look || !rounds.may_stop_early()) continue;
    if (is_decided()) return outcome;
    next_look = rounds.taken() + 1 + rounds.taken() / 20;
  }
  const std::uint32_t last_round = rounds.taken() + most_repeats(rounds.taken());
  for (;;) {
    if (is_decided()) return outcome;
    if (pairs >= wanted || rounds.taken() == last_round) break;
    for (auto left = std::min(wanted - pairs, last_round - rounds.taken()); left > 0; --left) {
      rounds.take_again([](std::size_t) { return true; });
    }
  }

  keep_enough_pairs(cases, wanted, schedule.repeat, outcome);
  rounds.summarize();
  return outcome;
}

}  // namespace counters::engine
