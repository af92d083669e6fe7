// Warns of what a profile lacks, and says how to get it.
#pragma once

#include "profile/costs/rows.hpp"

namespace counters::profile {

/// `profile` has its figures already.
void add_doubts(const Recording& recording, const std::deque<Row>& rows, const Options& options,
                v1::Profile& profile);

}  // namespace counters::profile
