// From stacks of addresses to stacks of rows, with the functions that were inlined.
#pragma once

#include "profile/costs/rows.hpp"

namespace counters::profile {

/// One frame of a stack.
struct Step {
  RowId row = 0;
  const char* file = nullptr;  ///< Null if unknown.
  std::uint32_t line = 0;
};

using Frames = std::vector<RowId>;  ///< Outermost first.

/// The cost on each side. With a single side, the second is empty.
using SideCosts = std::array<CostSamples, 2>;

inline void add_costs(const SideCosts& more, SideCosts& sum) {
  for (std::size_t side = 0; side < sum.size(); ++side) sum[side].add(more[side]);
}

struct NamedStack {
  Frames frames;
  SideCosts costs;
};

class StackNamer {
 public:
  enum class Role : std::uint8_t { kPlain, kRoot, kSwitchesStacks };

  /// Both must outlive this. Only `with_sources` are there lines and inlined functions.
  StackNamer(const Recording& recording, RowTable& rows, bool with_sources);

  /// Outermost first.
  std::vector<Step> steps_of(StackId stack);
  Frames frames_of(StackId stack);
  /// The function that holds the stack's innermost instruction, and those inlined there.
  const std::vector<Step>& innermost_steps(StackId stack);

  /// Every stack with a cost, each once and sorted by its frames.
  std::vector<NamedStack> named_stacks();
  RowId cut() const { return cut_; }

 private:
  const Recording& recording_;
  RowTable& rows_;
  bool with_sources_;
  RowId cut_;
  std::vector<std::vector<Step>> steps_;  ///< By location; empty until needed.
  std::vector<Role> roles_;               ///< By location.
};

}  // namespace counters::profile
