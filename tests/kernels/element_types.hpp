// Runs a test once for each element type.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

#include "kernels/input.hpp"

namespace counters::kernels {

using Integers = testing::Types<std::uint8_t, std::uint32_t, std::uint64_t>;
using Floats = testing::Types<float, double>;
using Elements = testing::Types<std::uint8_t, std::uint32_t, std::uint64_t, float, double>;

template <typename T>
constexpr ElementType kType = std::is_same_v<T, std::uint8_t>    ? ElementType::kU8
                              : std::is_same_v<T, std::uint32_t> ? ElementType::kU32
                              : std::is_same_v<T, std::uint64_t> ? ElementType::kU64
                              : std::is_same_v<T, float>         ? ElementType::kF32
                                                                 : ElementType::kF64;

template <typename T>
std::vector<T> filled(Fill pattern, std::size_t count) {
  std::vector<T> elements(count);
  fill(kType<T>, pattern, 0, count, elements.data());
  return elements;
}

/// Starts from a dirty result, so that a field which the kernel leaves unwritten shows.
inline Sum call(const Kernel& kernel, const void* data, std::size_t count) {
  Sum result{.integer = 77, .real = 77, .overflows = 77};
  kernel.function(data, count, &result);
  return result;
}

}  // namespace counters::kernels
