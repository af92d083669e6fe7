// What one simulated execution gave.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace counters::engine {

struct Simulation {
  std::optional<std::string> obstacle;  ///< Why there is no count, and the remedy.
  std::uint64_t instructions = 0;
  /// By the path of each ELF file, then by the address within it as its symbols give it. Code that
  /// is in no file's text has the empty path, and its address in the process.
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> by_address;
};

}  // namespace counters::engine
