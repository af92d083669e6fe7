// Every round is whole here, so the samples at one index are partners.
#include <algorithm>

#include "analysis/compare/comparison.hpp"
#include "analysis/evidence/disturbance.hpp"
#include "engine/sampling/rounds.hpp"
#include "engine/sampling/sampler.hpp"

namespace counters::engine {
namespace {

/// Beyond the pairs that a unanimous verdict needs, so that one or two may dissent.
constexpr std::uint32_t kSparePairs = 7;
constexpr char kPartner[] = "partner: the other sample of its pair was set aside";

/// Evidence is meant to be about the machine, which disturbs all sides alike. Where it singles out
/// one, dropping those samples would hide what that program does, so all are taken back in.
std::optional<std::string> keep_all_if_one_sided(const std::vector<v1::Case*>& cases) {
  for (std::size_t index = 1; index < cases.size(); ++index) {
    std::size_t only_base = 0;
    std::size_t only_changed = 0;
    for (int round = 0; round < cases.front()->samples_size(); ++round) {
      const bool of_base = cases.front()->samples(round).has_set_aside();
      const bool of_changed = cases[index]->samples(round).has_set_aside();
      if (of_base != of_changed) ++(of_base ? only_base : only_changed);
    }
    if (!analysis::is_one_sided(only_base, only_changed)) continue;
    for (v1::Case* each : cases) {
      for (v1::Sample& sample : *each->mutable_samples()) sample.clear_set_aside();
    }
    return cases[only_base > only_changed ? 0 : index]->name();
  }
  return std::nullopt;
}

/// Returns the fewest pairs that any command has with the baseline.
std::uint32_t set_aside_whole_pairs(const std::vector<v1::Case*>& cases, std::uint32_t most) {
  std::vector<std::uint32_t> pairs(cases.size() - 1);
  for (int round = 0; round < cases.front()->samples_size(); ++round) {
    v1::Sample& base = *cases.front()->mutable_samples(round);
    bool is_needed = false;
    for (std::size_t index = 1; index < cases.size(); ++index) {
      v1::Sample& changed = *cases[index]->mutable_samples(round);
      if (changed.has_set_aside()) continue;
      if (base.has_set_aside() || pairs[index - 1] == most) {
        changed.set_set_aside(base.has_set_aside() ? kPartner : kSurplus);
        continue;
      }
      ++pairs[index - 1];
      is_needed = true;
    }
    if (!is_needed && !base.has_set_aside()) base.set_set_aside(kPartner);
  }
  return std::ranges::min(pairs);
}

/// Takes the latest pairs back in, until `wanted` are kept. The order within each was random, so
/// they are noisy but fair.
void keep_enough_pairs(v1::Case& base, v1::Case& changed, std::uint32_t wanted,
                       SamplingOutcome& outcome) {
  std::uint32_t kept = count_kept(changed);
  for (int round = changed.samples_size() - 1; round >= 0 && kept < wanted; --round) {
    if (!changed.samples(round).has_set_aside()) continue;
    for (v1::Sample* sample : {base.mutable_samples(round), changed.mutable_samples(round)}) {
      if (sample->has_set_aside() && sample->set_aside() != kPartner) {
        outcome.kept_disturbances.push_back(sample->set_aside());
      }
      sample->clear_set_aside();
    }
    ++kept;
  }
}

}  // namespace

SamplingOutcome take_pairs(const std::vector<v1::Case*>& cases, Executor& executor,
                           Surroundings& surroundings, const Schedule& schedule,
                           const v1::CompareSpec& spec, const ProgressSink& progress) {
  const auto fewest = static_cast<std::uint32_t>(analysis::fewest_pairs(cases.size(), spec));
  const std::uint32_t wanted = schedule.repeat.value_or(fewest + kSparePairs);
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
  const std::uint32_t last_round = rounds.taken() + Rounds::most_repeats(rounds.taken());
  for (;;) {
    if (is_decided()) return outcome;
    if (pairs >= wanted || rounds.taken() == last_round) break;
    for (auto left = std::min(wanted - pairs, last_round - rounds.taken()); left > 0; --left) {
      rounds.take_again([](std::size_t) { return true; });
    }
  }

  for (std::size_t index = 1; index < cases.size(); ++index) {
    if (count_kept(*cases[index]) >= wanted) continue;
    keep_enough_pairs(*cases.front(), *cases[index], schedule.repeat.value_or(UINT32_MAX), outcome);
  }
  rounds.summarize();
  return outcome;
}

}  // namespace counters::engine
