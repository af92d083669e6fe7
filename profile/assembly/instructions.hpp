// Parses and classifies objdump's output for x86-64 (in Intel syntax) and for arm64.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace counters::profile {

enum class Architecture { kX86, kArm64 };

struct Instruction {
  enum Flow { kOnward, kBranch, kJump, kCall, kReturn };  ///< kBranch is conditional.
  std::uint64_t address = 0;
  std::string text;
  Flow flow = kOnward;
  std::optional<std::uint64_t> target;  ///< Absent for an indirect jump or call.
  bool starts_part = false;             ///< The function's entry, or the start of its cold part.
  bool is_nop = false, never_returns = false;
  bool is_vector = false;
  /// A vector instruction that scalar floating-point code also uses, as to flip a sign or select a
  /// value.
  bool may_be_scalar = false;
  std::uint32_t vector_bits = 0;  ///< 0 for SVE, whose width is the CPU's.
  /// Accesses through the stack or frame pointer. Pushing or popping a return address does not
  /// count.
  bool loads_stack = false, stores_stack = false;
};

/// The instructions in objdump's output, with only their address and text set.
std::vector<Instruction> parse_listing(std::string_view listing);

/// Fills in the fields that follow from each instruction's text. Takes a whole function, because
/// the prologue shows whether there is a frame pointer.
void classify(std::vector<Instruction>& function, Architecture architecture);

}  // namespace counters::profile
