// What every sum kernel takes and gives.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace counters::kernels {

enum class ElementType { kU8, kU32, kU64, kF32, kF64 };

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

}  // namespace counters::kernels
