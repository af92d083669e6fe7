// From a request for commands to what will be executed. Nothing here touches a file that it names.
#pragma once

#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::engine {

inline constexpr int kMaxCommands = 64;

struct CommandPlan {
  /// Throws an INVALID Failure that says what is wrong.
  explicit CommandPlan(v1::RunSpec request);

  /// A named case for each command, with nothing measured.
  std::vector<v1::Case> cases() const;

  v1::RunSpec spec;    ///< The request with its defaults and displays spelled out.
  std::string events;  ///< It always has task-clock, and the event that decides a comparison.
};

}  // namespace counters::engine
