#include "kernels/sum.hpp"

#include <type_traits>

#include "kernels/element.hpp"
#include "kernels/plain.hpp"
#include "kernels/tuned.hpp"

namespace counters::kernels {
namespace {

template <typename T>
std::vector<Kernel> plain_kernels() {
  std::vector<Kernel> kernels{{"unoptimized", sum_unoptimized<T>, 1}};
  if constexpr (std::is_integral_v<T>) kernels.push_back({"checked", sum_checked<T>, 1});
  kernels.push_back({"scalar", sum_scalar<T>, 1});
  kernels.push_back({"auto", sum_auto<T>, kAutoPeriod});
  return kernels;
}

}  // namespace

std::size_t element_bytes(ElementType type) {
  return visit_element(type, []<typename T>(T) { return sizeof(T); });
}

bool is_integer(ElementType type) {
  return visit_element(type, []<typename T>(T) { return std::is_integral_v<T>; });
}

std::vector<Kernel> available_kernels(ElementType type) {
  std::vector<Kernel> kernels =
      visit_element(type, []<typename T>(T) { return plain_kernels<T>(); });
  for (const Kernel& kernel : tuned_kernels(type)) kernels.push_back(kernel);
  return kernels;
}

std::string_view best_variant() { return available_kernels(ElementType::kU8).back().variant; }

Sum combine(ElementType type, std::span<const Sum> parts, bool counts_overflows) {
  const std::uint64_t mask = ~std::uint64_t{0} >> (64 - 8 * element_bytes(type));
  Sum total;
  for (const Sum& part : parts) {
    total.real += part.real;
    total.integer = (total.integer + part.integer) & mask;
    // Joining two slices is one more add that can wrap.
    if (counts_overflows) total.overflows += part.overflows + (total.integer < part.integer);
  }
  return total;
}

}  // namespace counters::kernels
