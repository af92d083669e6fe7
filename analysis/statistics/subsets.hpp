// The search for the few items that matter among many.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace counters::analysis {

using Items = std::vector<std::string>;

/// Returns a subset of `items`, in the same order, that suffices but would not if any one item were
/// removed. Assumes that the full set suffices and the empty set does not. Never calls `suffices`
/// twice for one subset.
Items minimal_subset(Items items, const std::function<bool(const Items&)>& suffices);

}  // namespace counters::analysis
