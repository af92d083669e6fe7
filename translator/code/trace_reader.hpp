// Decodes the instructions of a trace, and divides them into blocks. A block is entered only at its
// start and left only at its end, so one counter serves all its instructions.
#pragma once

#include <vector>

#include "translator/code/cache.hpp"
#include "translator/code/decoder.hpp"
#include "translator/host/system.hpp"
#include "translator/program/allocators.hpp"

namespace counters::translator {

using Block = std::span<const Instruction>;

class TraceReader {
 public:
  TraceReader(const Cache& cache, const Allocators& allocators)
      : cache_(cache), allocators_(allocators) {}

  /// Follows the code past calls and conditional branches, until it jumps away, leaves the page or
  /// has a translation. Returns the problem of the first instruction, if it has one.
  Instruction::Problem read(Address start, const CodeOrigin& origin);
  /// Valid until the next read().
  std::span<const Block> blocks() const { return blocks_; }

 private:
  static constexpr std::size_t kMostInstructions = 96, kLongestInstruction = 15;

  bool is_entry(Address address) const;
  void split_at_targets();
  void make_blocks();

  const Cache& cache_;
  const Allocators& allocators_;
  /// A copy, since another thread may change the code while it is read.
  std::uint8_t code_[kMostInstructions * kLongestInstruction];
  Instruction instructions_[kMostInstructions];
  bool starts_block_[kMostInstructions + 1];
  std::size_t count_ = 0;
  std::vector<Block> blocks_;
};

/// Whether the instruction after this one can follow it without a branch to it, or by a return.
bool goes_on(const Instruction& instruction);

}  // namespace counters::translator
