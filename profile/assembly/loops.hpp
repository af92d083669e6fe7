// Finds a function's loops in its control flow.
#pragma once

#include <map>
#include <span>

#include "counters/v1/profile.pb.h"
#include "profile/assembly/instructions.hpp"

namespace counters::profile {

struct Loop {
  std::vector<Instruction> body;  ///< Without the paths that only lead out of it.
  double own_cost = 0;            ///< Outside the loops within it.
};

/// The one with the highest own cost; its body is empty if no loop has any. `function` is
/// classified, and in the order of its addresses.
Loop hottest_loop(std::span<const Instruction> function,
                  const std::map<std::uint64_t, double>& costs);

v1::Profile::Loop::Mix mix_of(std::span<const Instruction> body);

}  // namespace counters::profile
