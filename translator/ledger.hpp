// The shared memory in which translated programs keep their counts. The engine makes it, every
// process of the command maps it, and the engine adds it up afterwards. So counts survive _exit and
// SIGKILL. All but its signature is 0 at first. Both sides are always of the same version.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace counters::translator {

using Address = std::uint64_t;

/// The most instructions in a block. Only a block's last instruction can be a branch.
inline constexpr int kLongestBlock = 32;
/// Blocks of the same length share a counter. There are several sets of counters, so that
/// neighbouring blocks seldom wait for each other's increments.
inline constexpr int kCounterSets = 7;

/// Why the counts are incomplete.
enum class Obstacle : std::uint32_t {
  kNone,
  kOldSystem,
  kNoMemory,
  kUnknownInstruction,
  kUnsupportedTransfer,
  kUsesGs,
  kTraces,
  kTooManyThreads,
  kTooManyBlocks,
  kInternalFault,
};

/// The page that a thread's gs points at. One thread owns it at a time, and its counts go on
/// growing under the next owner.
struct alignas(4096) Tally {
  // Working space of the owner. The assembly in runtime/context.cpp knows these offsets.
  std::uint64_t saved_r11, saved_rcx, saved_scratch;
  void* thread;
  Address resume;

  Address stack_low;               ///< The lowest stack pointer of the current owner.
  Address stack_top, stack_floor;  ///< The bounds of the stack that it started on.
  std::uint64_t earlier_stack;     ///< The deepest stack of the earlier owners, in bytes.
  bool has_switched_stacks;

  std::uint64_t allocations;
  /// Corrections for blocks that a signal cut short.
  std::int64_t more_instructions, more_branches;
  /// Executions of blocks, by set, by whether they end in a branch, and by length minus one.
  std::uint64_t blocks[kCounterSets][2][kLongestBlock];

  std::uint64_t instructions() const {
    std::uint64_t total = more_instructions;
    for (const auto& set : blocks) {
      for (int index = 0; index < kLongestBlock; ++index)
        total += (set[0][index] + set[1][index]) * (index + 1);
    }
    return total;
  }

  std::uint64_t branches() const {
    std::uint64_t total = more_branches;
    for (const auto& set : blocks) {
      for (const std::uint64_t executions : set[1]) total += executions;
    }
    return total;
  }

  std::uint64_t deepest_stack() const { return std::max(earlier_stack, stack_top - stack_low); }
  /// If so, as with coroutines, deepest_stack() means nothing.
  bool left_its_stack() const { return has_switched_stacks || stack_low < stack_floor; }
};
static_assert(sizeof(Tally) == 4096);

struct Ledger {
  static constexpr std::uint32_t kTallies = 16384;

  /// Keeps the first one.
  void report(Obstacle found) {
    Obstacle none = Obstacle::kNone;
    obstacle.compare_exchange_strong(none, found);
  }

  /// The engine writes it, so that no other file is ever taken for a ledger.
  static constexpr std::uint64_t kSignature = 0x7265'6764'656c'0c01;
  std::uint64_t signature;
  std::atomic<Obstacle> obstacle;
  // One of these is raised before each exec, and lowered if that fails.
  std::atomic<std::int32_t> unfollowed_programs;
  std::atomic<std::int32_t> starting_programs;  ///< Also lowered once the program is loaded.
  /// A program's allocator has no symbols, or is not the only one.
  std::atomic<bool> misses_allocations;
  std::atomic<std::uint32_t> used_tallies;
  std::atomic<std::int32_t> owners[kTallies];  ///< Thread ids, or 0 for a free tally.
  Tally tallies[kTallies];
};

/// The executions of a run of consecutive instructions.
struct BlockRecord {
  std::atomic<std::int64_t> executions;  ///< Negative in a correction.
  Address address;                       ///< As the module's symbols give it.
  std::uint32_t module;                  ///< An offset in `names`. 0 for code that is in no file.
  std::uint8_t lengths[kLongestBlock];   ///< Of each instruction, then zeros.
};

/// Follows the Ledger if the engine wants costs by address, which it says by the file's size.
struct AddressLedger {
  static constexpr std::uint32_t kNameBytes = 16 << 20, kRecords = 16 << 20;

  std::atomic<std::uint32_t> used_name_bytes, used_records;
  char names[kNameBytes];  ///< Paths, each with a zero byte before and after it.
  BlockRecord records[kRecords];
};

}  // namespace counters::translator
