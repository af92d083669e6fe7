// Finds a function's loops in its control flow.
#pragma once

#include <map>
#include <span>

#include "counters/v1/profile.pb.h"
#include "profile/assembly/instructions.hpp"

namespace counters::profile {

struct Loop {
  std::vector<Instruction> body;  ///< Excludes paths that only lead out of the loop.
  double own_cost = 0;            ///< Excludes the cost of inner loops.
};

/// The loop with the highest own cost. Its body is empty if no loop has any cost. `function` must
/// have been through classify(), and be sorted by address.
Loop hottest_loop(std::span<const Instruction> function,
                  const std::map<std::uint64_t, double>& costs);

v1::Profile::Loop::Mix mix_of(std::span<const Instruction> body);

}  // namespace counters::profile
