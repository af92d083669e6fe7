// The ways into a piece of translated code, and out of the cache.
#pragma once

#include <cstdint>

#include "translator/ledger.hpp"

namespace counters::translator {

/// An address of the program, with these bits for the state in which a direct branch arrives.
using Key = std::uint64_t;
/// The stack has the processor's own return address on top, which must be dropped. Calls stay calls
/// so that the processor can predict returns.
inline constexpr Key kCalled = Key{1} << 63;
/// An allocator is entered from an allocator, so this is no new allocation.
inline constexpr Key kWithinAllocator = Key{1} << 62;
/// The instruction is a call, and has been counted as the end of another block.
inline constexpr Key kAlreadyCounted = Key{1} << 61;

constexpr Address address_of(Key key) { return key & (kAlreadyCounted - 1); }

/// Each kind of indirect branch has a table of its own.
enum class Branch : std::uint8_t { kJump, kCall, kReturn };
inline constexpr int kBranchKinds = 3;

/// Why a thread has left the cache. Translated code leaves with this in rcx and an address in r11,
/// and the program's values of both in the tally.
enum class Exit : std::uint32_t {
  // An indirect branch did not find its target. In the order of Branch.
  kJumpMissed,
  kCallMissed,
  kReturnMissed,
  kUnlinked,    ///< A direct branch has no translation to go to. The address is a Key.
  kSystemCall,  ///< The address is that of the next instruction, as for kRequest.
  kRequest,
  kPopFlags,  ///< The address is that of the instruction, which has been counted.
  kStale,     ///< The code at the address has been overwritten.
  kSignal,
};
inline constexpr int kExitKinds = 9;

}  // namespace counters::translator
