#include "engine/sampling/setting_aside.hpp"

#include <algorithm>

#include "analysis/compare/comparison.hpp"
#include "analysis/evidence/disturbance.hpp"

namespace counters::engine {
namespace {

constexpr char kPartner[] = "partner: the other sample of its pair was set aside";
constexpr char kSurplus[] = "surplus: it repeats a sample that proved undisturbed";

/// Takes the latest pairs back in, until `wanted` are kept. The order within each was random, so
/// they are noisy but fair.
void take_pairs_back(v1::Case& base, v1::Case& changed, std::uint32_t wanted,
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

std::uint32_t count_kept(const v1::Case& of) {
  return static_cast<std::uint32_t>(
      std::ranges::count(of.samples(), false, &v1::Sample::has_set_aside));
}

std::uint32_t most_repeats(std::uint32_t planned) { return std::max(kFewestRounds, planned / 2); }

std::uint32_t wanted_pairs(std::size_t commands, const v1::CompareSpec& spec) {
  constexpr std::uint32_t kSparePairs = 7;
  return static_cast<std::uint32_t>(analysis::fewest_pairs(commands, spec)) + kSparePairs;
}

void set_disturbed_aside(const std::vector<v1::Case*>& cases) {
  for (v1::Case* judged : cases) {
    std::vector<const v1::Evidence*> evidence;
    for (const v1::Sample& sample : judged->samples()) evidence.push_back(&sample.evidence());
    const analysis::NoiseLimits limits(evidence);
    for (v1::Sample& sample : *judged->mutable_samples()) {
      const std::optional<std::string> cause = limits.disturbance(sample.evidence());
      cause ? sample.set_set_aside(*cause) : sample.clear_set_aside();
    }
  }
}

void set_surplus_aside(v1::Case& judged, std::uint32_t planned) {
  std::uint32_t kept = 0;
  for (v1::Sample& sample : *judged.mutable_samples()) {
    if (!sample.has_set_aside() && ++kept > planned) sample.set_set_aside(kSurplus);
  }
}

void keep_enough(v1::Case& judged, std::uint32_t wanted, SamplingOutcome& outcome) {
  std::vector<v1::Sample*> disturbed;
  for (v1::Sample& sample : *judged.mutable_samples()) {
    if (sample.has_set_aside()) disturbed.push_back(&sample);
  }
  std::ranges::stable_sort(disturbed, std::greater(), [](const v1::Sample* sample) {
    return sample->evidence().off_cpu_share();
  });
  for (std::uint32_t kept = count_kept(judged); kept < wanted; ++kept, disturbed.pop_back()) {
    outcome.kept_disturbances.push_back(disturbed.back()->set_aside());
    disturbed.back()->clear_set_aside();
  }
}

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

void keep_enough_pairs(const std::vector<v1::Case*>& cases, std::uint32_t wanted,
                       std::optional<std::uint32_t> repeat, SamplingOutcome& outcome) {
  for (std::size_t index = 1; index < cases.size(); ++index) {
    if (count_kept(*cases[index]) >= wanted) continue;
    take_pairs_back(*cases.front(), *cases[index], repeat.value_or(UINT32_MAX), outcome);
  }
}

}  // namespace counters::engine
