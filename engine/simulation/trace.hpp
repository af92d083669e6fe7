// Instruction counts without a PMU, by single-stepping a kernel.
#pragma once

#include <cstdint>
#include <map>

#include "kernels/sum.hpp"

namespace counters::engine {

enum class Stepping {
  kTrapFlag,  ///< In this thread, with a SIGTRAP handler. x86-64 only.
  kPtrace,    ///< In a forked child.
};

#if defined(__x86_64__)
inline constexpr Stepping kNativeStepping = Stepping::kTrapFlag;
#else
inline constexpr Stepping kNativeStepping = Stepping::kPtrace;
#endif

/// Use it before the process starts threads. Failures carry the remedy.
class Tracer {
 public:
  /// Throws Failure unless stepping counts a function of known length right.
  explicit Tracer(Stepping stepping = kNativeStepping);

  /// The instructions from the kernel's first to its return, for `count` 64-byte-aligned elements.
  /// Long inputs are traced at three short lengths with the same remainder; throws Failure if
  /// those do not lie on a line.
  std::uint64_t instructions(const kernels::Kernel& kernel, std::size_t count);

 private:
  std::uint64_t trace(kernels::KernelFunction function, std::size_t count);

  Stepping stepping_;
  std::uint64_t overhead_ = 0;
  std::map<std::pair<kernels::KernelFunction, std::size_t>, std::uint64_t> traced_;
};

}  // namespace counters::engine
