// One dump of Callgrind's, as simulate() has it written.
#pragma once

#include <istream>

#include "engine/simulation/simulation_result.hpp"

namespace counters::engine {

struct Dump {
  std::string trigger;
  /// The basic blocks that the process had executed at its start and its end. A forked child goes
  /// on from its parent's number.
  std::uint64_t first_block = 0, last_block = 0;
};

/// Adds its instructions to `total`. Empty if the file is not whole.
std::optional<Dump> read_dump(std::istream& file, bool by_address, Simulation& total);

}  // namespace counters::engine
