// Decides which of the recorded samples are in the metrics. The functions for pairs take the
// baseline first, and require whole rounds, so that the samples at one index are partners.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/sampling/executor.hpp"

namespace counters::engine {

struct SamplingOutcome {
  std::uint32_t next_round = 0;
  bool were_long = false;  ///< As Rounds::are_long().
  /// Why each sample that is in the metrics although it was disturbed would have been set aside.
  std::vector<std::string> kept_disturbances;
  /// The command whose samples seemed disturbed far more often than another's. None was set aside.
  std::optional<std::string> one_sided;
};

std::uint32_t count_kept(const v1::Case& of);
/// The rounds that may follow `planned` ones, to repeat disturbed samples.
std::uint32_t most_repeats(std::uint32_t planned);
/// The pairs that a unanimous verdict needs, and a few more so that one or two may dissent.
std::uint32_t wanted_pairs(std::size_t commands, const v1::CompareSpec& spec);

/// Marks as set aside exactly those samples that were disturbed, by all the evidence so far.
void set_disturbed_aside(const std::vector<v1::Case*>& cases);
/// The limits move with the repeats, so more samples may pass than were planned.
void set_surplus_aside(v1::Case& judged, std::uint32_t planned);
/// Takes disturbed samples back in until `wanted` are kept: those that lost least time, then the
/// latest.
void keep_enough(v1::Case& judged, std::uint32_t wanted, SamplingOutcome& outcome);

/// Evidence is meant to be about the machine, which disturbs all sides alike. Where it singles out
/// one, dropping those samples would hide what that program does. So this takes all samples back
/// in, and returns that side's name.
std::optional<std::string> keep_all_if_one_sided(const std::vector<v1::Case*>& cases);
/// Sets the partner of each disturbed sample aside too, and any pair beyond `most`. Returns the
/// fewest pairs that any command has with the baseline.
std::uint32_t set_aside_whole_pairs(const std::vector<v1::Case*>& cases, std::uint32_t most);
/// For a command with fewer than `wanted` pairs, takes disturbed pairs back in: all, or up to
/// `repeat`.
void keep_enough_pairs(const std::vector<v1::Case*>& cases, std::uint32_t wanted,
                       std::optional<std::uint32_t> repeat, SamplingOutcome& outcome);

}  // namespace counters::engine
