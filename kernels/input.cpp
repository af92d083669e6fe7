// Makes the input patterns and their exact sums. check.cpp compares results with them.
#include "kernels/input.hpp"

#include <algorithm>
#include <limits>
#include <type_traits>

#include "kernels/element.hpp"
#include "kernels/tuned_shape.hpp"

namespace counters::kernels {
namespace {

using Exact = __uint128_t;

/// The bits of an element that are random: all of an integer, the significand of a float.
template <typename T>
constexpr int kBits = std::numeric_limits<T>::digits;

/// Elements cut from one 64-bit random word.
template <typename T>
constexpr std::size_t kPerWord = 8 / sizeof(T);

/// The spacing of random floats, which is also the unit roundoff of their type.
template <typename T>
constexpr T kGrid = std::numeric_limits<T>::epsilon() / 2;

/// Output number `index` of SplitMix64, which needs no state.
std::uint64_t random_word(std::uint64_t index) {
  std::uint64_t word = (index + 1) * 0x9e3779b97f4a7c15;
  word = (word ^ (word >> 30)) * 0xbf58476d1ce4e5b9;
  word = (word ^ (word >> 27)) * 0x94d049bb133111eb;
  return word ^ (word >> 31);
}

/// The element at `position` in `word`: an integer's value, or a float's multiple of the grid.
template <typename T>
std::uint64_t cut(std::uint64_t word, std::size_t position) {
  return (word >> (position * 8 * sizeof(T))) & (~std::uint64_t{0} >> (64 - kBits<T>));
}

template <typename T>
T random_element(std::uint64_t word, std::size_t position) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(cut<T>(word, position));
  } else {
    return static_cast<T>(cut<T>(word, position)) * kGrid<T>;
  }
}

template <typename T>
void fill_random(std::size_t first, std::size_t count, T* out) {
  const std::size_t end = first + count;
  const auto one = [](std::size_t index) {
    return random_element<T>(random_word(index / kPerWord<T>), index % kPerWord<T>);
  };
  std::size_t index = first;
  for (; index < end && index % kPerWord<T> != 0; ++index) *out++ = one(index);
  for (; end - index >= kPerWord<T>; index += kPerWord<T>) {
    const std::uint64_t word = random_word(index / kPerWord<T>);
    for (std::size_t i = 0; i < kPerWord<T>; ++i) *out++ = random_element<T>(word, i);
  }
  for (; index < end; ++index) *out++ = one(index);
}

/// The total of the first `count` random elements; for floats, in multiples of the grid.
template <typename T>
Exact random_total(std::size_t count) {
  const auto word_total = [](std::size_t index, std::size_t elements) {
    const std::uint64_t word = random_word(index);
    std::uint64_t total = 0;
    for (std::size_t i = 0; i < elements; ++i) total += cut<T>(word, i);
    return total;
  };
  const std::size_t words = count / kPerWord<T>;
  Exact total = word_total(words, count % kPerWord<T>);
  for (std::size_t index = 0; index < words; ++index) total += word_total(index, kPerWord<T>);
  return total;
}

/// The largest error of a float kernel as a share of the sum; docs/kernels.md derives it.
template <typename T>
double relative_error_bound(std::size_t count) {
  double roundoff = static_cast<double>(count) * kGrid<double>;
  if constexpr (std::is_same_v<T, float>) roundoff += double{kF32Roundings} * kGrid<float>;
  return roundoff / (1 - roundoff);
}

template <typename T>
Reference exact_reference(Fill pattern, std::size_t count) {
  Exact total = 0;
  if (pattern == Fill::kOnes) total = count;
  if (pattern == Fill::kRandom) total = random_total<T>(count);
  if constexpr (std::is_integral_v<T>) {
    return {.sum = {.integer = static_cast<T>(total),
                    .overflows = static_cast<std::uint64_t>(total >> kBits<T>)}};
  } else {
    const double real = static_cast<double>(total) * (pattern == Fill::kRandom ? kGrid<T> : 1);
    return {.sum = {.real = real}, .tolerance = relative_error_bound<T>(count) * real};
  }
}

}  // namespace

void fill(ElementType type, Fill pattern, std::size_t first, std::size_t count, void* data) {
  visit_element(type, [&]<typename T>(T) {
    if (pattern == Fill::kRandom) {
      fill_random(first, count, static_cast<T*>(data));
    } else {
      std::fill_n(static_cast<T*>(data), count, pattern == Fill::kOnes ? T{1} : T{0});
    }
  });
}

Reference reference(ElementType type, Fill pattern, std::size_t count) {
  return visit_element(type, [&]<typename T>(T) { return exact_reference<T>(pattern, count); });
}

}  // namespace counters::kernels
