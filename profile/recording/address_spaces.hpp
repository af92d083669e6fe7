// Follows what the processes of a command map, to find the file behind each sample.
#pragma once

#include <vector>

#include "profile/recording/tally.hpp"

namespace counters::profile {

struct Record {
  enum Kind { kSample, kKernelSample, kMapping, kFork, kExec };
  Kind kind = kSample;
  std::uint64_t time = 0;
  std::uint32_t process = 0, parent = 0;
  std::uint64_t address = 0;
  std::uint64_t length = 0, offset = 0;  ///< Of a mapping, like the next.
  std::string file;
};

/// The records of all CPUs, in any order.
Tally tally_of(std::vector<Record> records);

}  // namespace counters::profile
