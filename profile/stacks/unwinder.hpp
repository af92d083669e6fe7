// Finds the callers in a copy of a stack: by unwind tables, or by frame pointers where code has no
// table, as generated code has none.
#pragma once

#include <functional>

#include "profile/stacks/frame_rules.hpp"
#include "profile/stacks/stack_table.hpp"

namespace counters::profile {

/// The code at an address of the process. Empty if nothing executable is mapped there.
using Locate = std::function<std::optional<Location>(std::uint64_t address)>;

class Unwinder {
 public:
  struct Stack {
    std::vector<Location> frames;  ///< Innermost first.
    bool is_whole = false;         ///< The last frame is known to have no caller.
  };

  /// The modules that it meets must outlive the unwinder.
  Stack unwind(const Snapshot& snapshot, const Locate& locate);

 private:
  const FrameRule* rule_at(const Location& location);

  std::unordered_map<const Module*, FrameRules> rules_;
};

}  // namespace counters::profile
