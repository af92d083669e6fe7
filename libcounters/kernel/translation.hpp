// Instruction counts from counters-translator, under which counterctl runs a program where there is
// no PMU. The library asks with a no-op instruction that the translator recognises, and that does
// nothing in any other execution.
#pragma once

#include <cstdint>

namespace counters::detail {

/// The displacement of that instruction. The answer comes in rdx.
inline constexpr std::int32_t kTranslatorMark = 0x52544e43;

/// A running count of the calling thread's instructions, or 0 unless it is being translated.
[[gnu::always_inline]] inline std::uint64_t all_instructions() noexcept {
  std::uint64_t count = 0;
#if defined(__x86_64__)
  asm volatile("nopl %c1(%%rax)" : "+d"(count) : "i"(kTranslatorMark) : "memory");
#endif
  return count;
}

inline bool is_translated() noexcept { return all_instructions() != 0; }

/// The same count, without the instructions under an OwnWork.
std::uint64_t programs_instructions() noexcept;

/// Marks the library's own instructions, for as long as it lives. They may nest.
class OwnWork {
 public:
  /// `around` is how many more of them come just before and after it.
  explicit OwnWork(std::uint64_t around = 0) noexcept;
  OwnWork(const OwnWork&) = delete;
  ~OwnWork();

 private:
  std::uint64_t around_;
};

}  // namespace counters::detail
