// The search for the few items that matter among many.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace counters::analysis {

using Items = std::vector<std::string>;

/// A subset, in the same order, that suffices and from which no one item can be taken. It takes all
/// `items` to suffice and none not to, and asks about no subset twice.
Items minimal_subset(Items items, const std::function<bool(const Items&)>& suffices);

}  // namespace counters::analysis
