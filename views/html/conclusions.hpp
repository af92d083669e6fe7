// The sentence under a page's title: which side is worse, by how much, and with what confidence.
#pragma once

#include <string>

#include "counters/v1/history.pb.h"

namespace counters::report {

/// Describes the largest change that has the overall verdict, and counts the other changes.
std::string conclusion(const v1::Comparison& comparison);
/// The answer to --fail-above. Empty if there is no gate.
std::string gate_conclusion(const v1::Comparison& comparison);

/// Describes the most recent change in any series.
std::string conclusion(const v1::History& history);

}  // namespace counters::report
