// Where the threads of one execution spent their time, or their instructions.
#pragma once

#include <sys/types.h>

#include "profile/stacks/stack_table.hpp"
#include "profile/tracking/occupancy.hpp"

namespace counters::profile {

struct ThreadTally {
  std::string process_name, name;
  pid_t process = 0, thread = 0;
  std::uint64_t start = 0;  ///< It orders the threads.
  double running = 0, waiting_for_core = 0, sleeping = 0;
  std::unordered_map<StackId, std::uint64_t> samples;
  /// These stacks end in kSleeping or kWaitingForCore.
  std::unordered_map<StackId, Occupancy::Length> waits;
};

struct Execution {
  StackTable stacks;
  /// What each location of `stacks` turned out to be, where that is generated code.
  std::unordered_map<LocationId, Location> named;
  std::vector<ThreadTally> threads;
  double weight = 1;  ///< The cost that a sample stands for.
  double wall = 0, overlap = 0;
  std::uint64_t switches = 0;  ///< How often a thread left its CPU.
};

}  // namespace counters::profile
