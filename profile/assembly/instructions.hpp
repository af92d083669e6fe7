// Reads objdump's text of x86-64, in Intel's syntax, and of arm64.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::profile {

enum class Architecture { kX86, kArm64 };

struct Instruction {
  enum Flow { kOnward, kBranch, kJump, kCall, kReturn };  ///< A branch has a condition.
  std::uint64_t address = 0;
  std::string text;
  Flow flow = kOnward;
  std::optional<std::uint64_t> target;  ///< Absent if it is computed.
  bool starts_part = false;             ///< The function's entry, or the first of its cold code.
  bool is_nop = false, never_returns = false;
  bool is_vector = false;
  bool may_be_scalar = false;     ///< Scalar floating point uses it too, as for a sign or a choice.
  std::uint32_t vector_bits = 0;  ///< 0 for SVE, whose width is the CPU's.
  /// Through the stack or frame pointer. A return address does not count.
  bool loads_stack = false, stores_stack = false;
};

/// Each with its address and text only.
std::vector<Instruction> parse_listing(std::string_view listing);

/// Fills in the rest. It takes a whole function, whose start shows if it has a frame pointer.
void classify(std::vector<Instruction>& function, Architecture architecture);

}  // namespace counters::profile
