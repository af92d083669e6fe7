// The sentence under a page's title: which is worse, by how much, and how surely.
#pragma once

#include <string>

#include "counters/v1/history.pb.h"

namespace counters::report {

/// Tells of the largest change that has the overall verdict, and counts the rest.
std::string conclusion(const v1::Comparison& comparison);
/// The answer to --fail-above. Empty if there is no gate.
std::string gate_conclusion(const v1::Comparison& comparison);

/// Tells of the most recent change in any series.
std::string conclusion(const v1::History& history);

}  // namespace counters::report
