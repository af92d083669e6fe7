// Writes the translation of a trace into the cache. Most instructions are copied as they are. Only
// branches and RIP-relative operands change, and each block gets a counter.
#pragma once

#include "translator/code/probes.hpp"
#include "translator/counts.hpp"

namespace counters::translator {

/// How a thread came to need a translation.
struct Arrival {
  Key key;
  std::optional<Branch> indirect;
};

class TraceWriter {
 public:
  TraceWriter(Cache& cache, const Allocators& allocators, const Counts& counts)
      : cache_(cache), code_(cache.hot), allocators_(allocators), counts_(counts) {}

  /// The trace starts with what that kind of arrival needs.
  void write(std::span<const Block> blocks, const CodeOrigin& origin, Arrival arrival);
  /// Writes only what the arrival needs, and a jump to the translation that exists.
  void write_entrance(Arrival arrival);

 private:
  /// The instruction before which a block is counted, and how.
  struct CountingPlace {
    std::size_t index;
    Flags flags = Flags::kInUse;
    Register spare = kNoRegister;
  };

  /// What has gone on the stack since its depth was last probed.
  enum class Growth { kNone, kReturnAddress, kFrame };

  void begin(const CodeOrigin& origin, Arrival arrival);
  void write_block(Block block);
  CountingPlace choose_counting_place(Block block) const;
  void write_count(Block block, CountingPlace place);
  void follow_stack(Block rest);
  void write_instruction(const Instruction& instruction);
  void write_relative(const Instruction& instruction);
  void write_call(const Instruction& call);
  void write_indirect_jump(const Instruction& jump);
  void load_target(const Instruction& branch);
  void write_exit(Exit exit, Address address);
  Key key_for(const Instruction& branch) const;
  /// Starts a new mark here, for the same instruction as the last. It is not clean.
  Mark& mark_again();

  Cache& cache_;
  Emitter& code_;
  const Allocators& allocators_;
  const Counts& counts_;
  unsigned next_counter_set_ = 0;

  // Of the trace that is being written.
  CodeOrigin origin_;
  Address start_ = 0, code_start_ = 0;
  const Instruction* last_ = nullptr;
  std::vector<Mark> marks_;
  Growth unprobed_ = Growth::kNone;
  std::optional<Memory> late_counter_;  ///< To be counted within the block's indirect branch.
};

}  // namespace counters::translator
