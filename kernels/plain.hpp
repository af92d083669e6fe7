// The kernels written as plain loops. Each has its own source file because each has its own
// compiler flags; see CMakeLists.txt.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/kernel.hpp"

namespace counters::kernels {

/// Integers wrap at their own width. Floats add in double: an f32 total of ones stops at 2^24.
template <typename T>
using Total = std::conditional_t<std::is_integral_v<T>, T, double>;

template <typename T>
void sum_unoptimized(const void* data, std::size_t count, Sum* result);

/// Exists for the integer types only.
template <typename T>
void sum_checked(const void* data, std::size_t count, Sum* result);

template <typename T>
void sum_scalar(const void* data, std::size_t count, Sum* result);

template <typename T>
void sum_auto(const void* data, std::size_t count, Sum* result);

/// A multiple of the number of elements that one iteration of the auto-vectorised loop adds: one
/// vector with GCC, and up to sixteen vectors with Clang.
inline constexpr std::size_t kAutoPeriod = 256;

}  // namespace counters::kernels
