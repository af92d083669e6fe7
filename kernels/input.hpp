// Input for the sum kernels, and the check of their results against an exact reference.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "kernels/sum.hpp"

namespace counters::kernels {

enum class Fill { kRandom, kOnes, kZero };

/// Writes elements `first` to `first + count` of the pattern to `data`. An element depends on its
/// index alone, so threads may fill slices. Random floats lie in [0, 1) on a grid that lets
/// `reference` add them exactly.
void fill(ElementType type, Fill pattern, std::size_t first, std::size_t count, void* data);

/// The right answer, computed without the kernels.
struct Reference {
  Sum sum;
  double tolerance = 0;  ///< The largest error that a correct float kernel can make.
};

/// The exact sum of the first `count` elements of the pattern. Reads no buffer, so a wrong fill
/// is caught too, and takes constant time for `kOnes` and `kZero`.
Reference reference(ElementType type, Fill pattern, std::size_t count);

/// Empty if `result` is right; otherwise says what was expected and what came.
std::optional<std::string> find_error(ElementType type, const Sum& result,
                                      const Reference& expected, bool counts_overflows);

/// Runs `kernel` on random data of odd lengths and offsets. Constant fills cannot expose a kernel
/// that skips elements (ones sum to 0 in u8 at every multiple of 256); this does.
std::optional<std::string> find_kernel_error(ElementType type, const Kernel& kernel);

/// The sum as users see it: an integer, or the shortest decimal that reads back exactly.
std::string to_string(ElementType type, const Sum& sum);

}  // namespace counters::kernels
