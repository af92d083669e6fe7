// Requests to counters-translator, which counts instructions where there is no PMU. A request is a
// no-op instruction that the translator recognises, so it does nothing in any other execution.
#pragma once

#include <cstdint>

namespace counters::detail {

/// The displacement of that instruction.
inline constexpr std::int32_t kTranslatorMark = 0x52544e43;

/// All are about the calling thread.
enum class TranslatorRequest : std::uint64_t {
  kRead,
  /// Leave the instructions from here to kShow out of what kRead returns. The two may nest.
  kHide,
  kShow,
};

/// Returns a running count of the thread's instructions, or 0 if it is not being translated.
[[gnu::always_inline]] inline std::uint64_t ask_translator(
    [[maybe_unused]] TranslatorRequest request) noexcept {
  std::uint64_t instructions = 0;
#if defined(__x86_64__)
  asm volatile("nopl %c2(%%rax)"
               : "+d"(instructions)
               : "a"(request), "i"(kTranslatorMark)
               : "memory");
#endif
  return instructions;
}

}  // namespace counters::detail
