// Instruction counts from counters-translator, under which counterctl runs a program where there is
// no PMU. The library asks with a no-op instruction that the translator recognises, and that does
// nothing in any other execution.
#pragma once

#include <cstdint>

namespace counters::detail {

/// The displacement of that instruction. The answer comes in rdx.
inline constexpr std::int32_t kTranslatorMark = 0x52544e43;

bool is_translated() noexcept;

/// A running count of the calling thread's instructions, without those under an OwnWork.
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
