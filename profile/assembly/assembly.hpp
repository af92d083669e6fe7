// Disassembles the executed functions with objdump, to show hot loops and instructions, and to
// count stack accesses.
#pragma once

#include <span>

#include "profile/costs/rows.hpp"

namespace counters::profile {

/// `listed` are the rows of the profile's functions.
void add_assembly(const std::vector<std::vector<FunctionCost>>& sides,
                  std::span<const Row* const> listed, const Options& options, v1::Profile& profile);

}  // namespace counters::profile
