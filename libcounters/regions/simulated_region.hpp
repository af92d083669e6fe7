// Under `counterctl --simulate`, Callgrind counts only while the selected region is open.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace counters::detail {

/// The path of the selected region. Null unless this execution simulates a region.
inline const char* simulated_region() { return secure_getenv("COUNTERS_SIMULATED_REGION"); }

/// Switches counting on or off for the calling thread. This is Valgrind's client request: a
/// sequence that it recognises, and that does nothing on a real CPU.
inline void toggle_simulation() {
  constexpr std::uint64_t kToggleCollect = ('C' << 24 | 'T' << 16) + 2;
  const std::uint64_t request[6] = {kToggleCollect};
#if defined(__x86_64__)
  asm volatile(
      "rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi; xchgq %%rbx, %%rbx"
      :
      : "a"(request)
      : "rdx", "cc", "memory");
#elif defined(__aarch64__)
  asm volatile(
      "mov x4, %0; ror x12, x12, #3; ror x12, x12, #13; ror x12, x12, #51; ror x12, x12, #61;"
      "orr x10, x10, x10"
      :
      : "r"(request)
      : "x3", "x4", "cc", "memory");
#else
  static_cast<void>(request);
#endif
}

}  // namespace counters::detail
