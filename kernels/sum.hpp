// The sum kernels and their run-time dispatch. Measuring them is the engine's job.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace counters::kernels {

enum class ElementType { kU8, kU32, kU64, kF32, kF64 };

std::size_t element_bytes(ElementType type);
bool is_integer(ElementType type);

/// What a kernel returns. Fields that do not apply are zero.
struct Sum {
  std::uint64_t integer = 0;    ///< Wrapped to the element's width.
  double real = 0;              ///< For f32 and f64.
  std::uint64_t overflows = 0;  ///< Adds that wrapped; counted by `checked` only.
};

/// Sums `count` elements. `data` needs only the element's alignment. For one alignment, the
/// instructions executed depend on `count` alone, never on the values.
using KernelFunction = void (*)(const void* data, std::size_t count, Sum* result);

struct Kernel {
  std::string_view variant;
  KernelFunction function;
  /// On 64-byte-aligned data, from `period` elements on, each further `period` elements add the
  /// same number of instructions, so a count traced at small sizes extends to any size.
  std::size_t period;
};

/// The variants that exist for `type` and that this CPU can run: `unoptimized`, `checked`,
/// `scalar`, `auto`, then the tuned ones from narrowest to widest.
std::vector<Kernel> available_kernels(ElementType type);

/// The tuned variant that `simd` names, or `auto` on a CPU that has none.
std::string_view best_variant();

/// The sum of consecutive slices, as one kernel call over all of them would report it.
/// `counts_overflows` says that the parts come from `checked`.
Sum combine(ElementType type, std::span<const Sum> parts, bool counts_overflows);

}  // namespace counters::kernels
