// A trace is a run of consecutive instructions of the program, translated as one piece. This is
// what is remembered about it, to find the program's state when a signal stops its translation.
#pragma once

#include <span>

#include "translator/code/operands.hpp"

namespace counters::translator {

/// Describes the translation from `code_offset` up to the next mark. All of that stands for the
/// instruction at `program_offset`, which has not been executed yet.
struct Mark {
  std::uint16_t code_offset, program_offset;
  /// The instructions of the block that have been counted but not executed, this one included. If
  /// negative, so many have been executed but not counted.
  std::int8_t counted_ahead;
  bool has_counted_branch;
  /// Exactly at `code_offset`, every register and flag is the program's.
  bool is_clean;
  // What to undo after a fault beyond a clean start.
  bool has_pushed = false;
  bool has_saved_r11_and_rcx = false;
  Register scratch = kNoRegister;
};

struct Target;
struct Check;

struct Trace {
  Address begin, end;      ///< In the program.
  Address code, code_end;  ///< In the cache.
  std::uint32_t module;
  Address bias;
  std::span<const Mark> marks;  ///< In the order of their offsets.

  // For the cache.
  Target* targets = nullptr;
  Check* checks = nullptr;
  Trace* next_in_page = nullptr;
  bool is_retired = false;
};

}  // namespace counters::translator
