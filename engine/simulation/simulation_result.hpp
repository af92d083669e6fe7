// What one simulated execution gave.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace counters::engine {

struct Simulation {
  std::optional<std::string> obstacle;  ///< Why there is no count, and the remedy.
  const char* tool = "";
  std::uint64_t instructions = 0;
  /// Only the translator gives these. It has no allocations if a program's allocator has no symbol,
  /// and no depth of the stack, in bytes, if a thread switches stacks.
  std::optional<std::uint64_t> branches, allocations, max_stack;
  double cpu_ns = 0;         ///< Of a pass of the translator.
  std::string region_lines;  ///< What libcounters reported under the translator.
  /// By the path of each ELF file, then by the address within it as its symbols give it. Code that
  /// is in no file has the empty path, and its address in the process.
  std::map<std::string, std::map<std::uint64_t, std::uint64_t>> by_address;
};

}  // namespace counters::engine
