// The operands of x86-64 instructions, as the decoder reports them and the emitter takes them.
#pragma once

#include <cstdint>

#include "translator/ledger.hpp"

namespace counters::translator {

/// In the processor's numbering.
enum Register : std::uint8_t {
  kRax,
  kRcx,
  kRdx,
  kRbx,
  kRsp,
  kRbp,
  kRsi,
  kRdi,
  kR8,
  kR9,
  kR10,
  kR11,
  kR12,
  kR13,
  kR14,
  kR15,
  kNoRegister
};

enum class Segment : std::uint8_t { kFlat, kFs, kGs };

/// segment:[base + index * scale + offset]. With no register and no segment, the offset is an
/// address, which must be in Emitter::reaches().
struct Memory {
  Register base = kNoRegister;
  std::int64_t offset = 0;
  Register index = kNoRegister;
  std::uint8_t scale = 1;
  Segment segment = Segment::kFlat;

  bool is_absolute() const {
    return base == kNoRegister && index == kNoRegister && segment == Segment::kFlat;
  }
};

constexpr Memory absolute(Address address) {
  return {.offset = static_cast<std::int64_t>(address)};
}

/// A field of the thread's Tally.
constexpr Memory in_tally(std::size_t offset) {
  return {.offset = static_cast<std::int64_t>(offset), .segment = Segment::kGs};
}

inline constexpr Memory kSavedR11 = in_tally(offsetof(Tally, saved_r11));
inline constexpr Memory kSavedRcx = in_tally(offsetof(Tally, saved_rcx));
inline constexpr Memory kSavedScratch = in_tally(offsetof(Tally, saved_scratch));

/// Of a conditional jump, in the processor's numbering. The decoder also gives the other values.
enum class Condition : std::uint8_t { kBelow = 2, kNotEqual = 5 };

constexpr bool fits_32_bits(std::int64_t value) {
  return value == static_cast<std::int32_t>(value);
}

}  // namespace counters::translator
