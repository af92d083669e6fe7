// Compares results with the reference that input.cpp computes.
#include <fmt/format.h>

#include <cmath>
#include <initializer_list>
#include <vector>

#include "kernels/element.hpp"
#include "kernels/input.hpp"

namespace counters::kernels {
namespace {

template <typename T>
std::optional<std::string> find_error_at(ElementType type, const Kernel& kernel,
                                         std::size_t count) {
  const Reference expected = reference(type, Fill::kRandom, count);
  for (const std::size_t offset : {0, 1, 3, 37}) {
    // Pad the input with ones, so that a kernel that reads outside it gets a wrong sum.
    std::vector<T> buffer(offset + count + 64, T{1});
    fill(type, Fill::kRandom, 0, count, buffer.data() + offset);
    Sum result;
    kernel.function(buffer.data() + offset, count, &result);
    if (auto error = find_error(type, result, expected, kernel.variant == "checked")) {
      return fmt::format("{} is wrong on {} random elements at offset {}: {}", kernel.variant,
                         count, offset, *error);
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<std::string> find_error(ElementType type, const Sum& result,
                                      const Reference& expected, bool counts_overflows) {
  if (!is_integer(type)) {
    // A NaN fails this comparison, as it should.
    if (std::abs(result.real - expected.sum.real) <= expected.tolerance) return std::nullopt;
    return fmt::format("expected a sum within {:.3g} of {}, got {}", expected.tolerance,
                       expected.sum.real, result.real);
  }
  if (result.integer != expected.sum.integer) {
    return fmt::format("expected the sum {}, got {}", expected.sum.integer, result.integer);
  }
  if (counts_overflows && result.overflows != expected.sum.overflows) {
    return fmt::format("expected {} overflows, got {}", expected.sum.overflows, result.overflows);
  }
  return std::nullopt;
}

std::optional<std::string> find_kernel_error(ElementType type, const Kernel& kernel) {
  // The last length takes several iterations of the kernel's outermost loop, plus a remainder.
  for (const std::size_t count :
       std::initializer_list<std::size_t>{0, 1, 7, 67, 331, 1021, 3 * kernel.period + 2047}) {
    auto error =
        visit_element(type, [&]<typename T>(T) { return find_error_at<T>(type, kernel, count); });
    if (error) return error;
  }
  return std::nullopt;
}

std::string to_string(ElementType type, const Sum& sum) {
  return is_integer(type) ? fmt::to_string(sum.integer) : fmt::to_string(sum.real);
}

}  // namespace counters::kernels
