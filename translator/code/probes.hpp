// The code that is added to the program's own: to count, to follow the stack's depth, and to notice
// that code has been overwritten. None of it touches the program's stack.
#pragma once

#include "translator/code/cache.hpp"
#include "translator/code/trace_reader.hpp"

namespace counters::translator {

/// Whether the program can still use the flags, so that a probe must keep them.
enum class Flags : bool { kFree, kInUse };

/// The tally's counter for blocks of this shape, from one of the sets.
Memory counter_for(Block block, unsigned set);

/// Adds one to a counter without changing the flags. `spare` loses its value. If there is none, a
/// register is saved and restored.
void write_increment(Emitter& code, const Memory& counter, Register spare);
/// Adds one to a counter that all threads share.
void write_shared_increment(Emitter& code, const Memory& counter, Flags flags);

/// Records the stack pointer as it will be after `growth`, if that is its lowest yet.
void write_stack_probe(Cache& cache, StackGrowth growth, Flags flags);

/// Leaves the cache unless the block's bytes are still in memory.
void write_staleness_check(Cache& cache, Block block, Flags flags);

}  // namespace counters::translator
