// Where one execution spent its samples or instructions.
#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace counters::profile {

/// Samples or instructions by file, then by position: a sample's is an offset in the file, and an
/// instruction's an address as the symbols give it. Code in no file has a name in brackets.
using Tally = std::map<std::string, std::map<std::uint64_t, std::uint64_t>>;

struct Execution {
  double weight = 1;  ///< The cost that one of the tally stands for.
  Tally tally;
};

}  // namespace counters::profile
