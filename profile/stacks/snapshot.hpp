// A thread's registers at one moment, with a copy of its stack.
#pragma once

#include <cstring>
#include <optional>
#include <string>

#include "profile/stacks/registers.hpp"

namespace counters::profile {

/// How much of a stack is copied.
inline constexpr std::uint32_t kStackBytes = 48 << 10;

struct Snapshot {
  /// Empty outside the copy.
  std::optional<std::uint64_t> word_at(std::uint64_t address) const {
    const std::uint64_t offset = address - registers[kStackPointer];
    std::uint64_t word = 0;
    if (offset >= stack.size() || stack.size() - offset < sizeof word) return std::nullopt;
    memcpy(&word, stack.data() + offset, sizeof word);
    return word;
  }

  Registers registers{};
  std::string stack;  ///< From the stack pointer upwards.
};

}  // namespace counters::profile
