// Measures the clock speed without a PMU, by timing a chain of dependent register additions, which
// take one cycle each.
#include <algorithm>

#include "counters/machine.hpp"
#include "libcounters/kernel/system.hpp"

namespace counters {

#if defined(__x86_64__) || defined(__aarch64__)
namespace {

constexpr std::uint64_t kAddsPerTurn = 100;

void run_chain(std::uint64_t turns) {
  // Loaded from memory: recent Intel cores fold additions of known constants while renaming.
  static const volatile std::uint64_t kAddend = 0x9e3779b97f4a7c15;
  const std::uint64_t addend = kAddend;
  std::uint64_t total = 0;
#if defined(__x86_64__)
  __asm__ __volatile__("1: .rept 100\n add %2, %0\n .endr\n dec %1\n jnz 1b"
                       : "+&r"(total), "+&r"(turns)
                       : "r"(addend)
                       : "cc", "memory");
#else
  __asm__ __volatile__("1: .rept 100\n add %0, %0, %2\n .endr\n subs %1, %1, #1\n b.ne 1b"
                       : "+&r"(total), "+&r"(turns)
                       : "r"(addend)
                       : "cc", "memory");
#endif
}

}  // namespace

std::optional<double> probe_clock_speed() noexcept {
  constexpr int kProbes = 5;
  constexpr std::uint64_t kTurns = 600;
  detail::System& system = detail::linux_system();
  // An interruption can only lengthen a probe, so the shortest is the most accurate.
  auto shortest = detail::Nanoseconds::max();
  for (int probe = 0; probe < kProbes; ++probe) {
    const detail::Nanoseconds begin = system.now();
    run_chain(kTurns);
    shortest = std::min(shortest, system.now() - begin);
  }
  if (shortest.count() <= 0) return std::nullopt;  // The clock is too coarse.
  return kTurns * kAddsPerTurn / std::chrono::duration<double>(shortest).count();
}
#else
std::optional<double> probe_clock_speed() noexcept { return std::nullopt; }
#endif

}  // namespace counters
