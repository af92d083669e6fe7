#include "kernels/sum.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <fstream>
#include <limits>
#include <random>
#include <set>
#include <string>

#include "element_types.hpp"
#include "guarded_pages.hpp"

namespace counters::kernels {
namespace {

/// Random non-zero elements between guard pages, and the sum of any slice of them. The floats
/// are small whole numbers, so every kernel must be exact.
template <typename T>
class SumTest : public testing::Test {
 protected:
  SumTest() {
    std::mt19937_64 random(1);
    for (T& element : elements_) {
      element = static_cast<T>((std::is_integral_v<T> ? random() : random() % 1000) | 1);
      prefix_.push_back(prefix_.back() + static_cast<std::uint64_t>(element));
    }
  }

  testing::AssertionResult sums(const Kernel& kernel, std::size_t first, std::size_t count) {
    const __uint128_t total = prefix_[first + count] - prefix_[first];
    Sum expected;
    if constexpr (std::is_integral_v<T>) {
      expected.integer = static_cast<T>(total);
      if (kernel.variant == "checked") {
        expected.overflows = static_cast<std::uint64_t>(total >> (8 * sizeof(T)));
      }
    } else {
      expected.real = static_cast<double>(total);
    }
    const Sum got = call(kernel, elements_.data() + first, count);
    if (got.integer == expected.integer && got.real == expected.real &&
        got.overflows == expected.overflows) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure()
           << kernel.variant << " on " << count << " elements from " << first << " gave "
           << to_string(kType<T>, got) << " with " << got.overflows << " overflows, not "
           << to_string(kType<T>, expected) << " with " << expected.overflows;
  }

  GuardedPages pages_{64 << 10};
  std::span<T> elements_ = pages_.elements<T>();
  std::vector<__uint128_t> prefix_{0};
};
TYPED_TEST_SUITE(SumTest, Elements);

TYPED_TEST(SumTest, EmptyInputIsNotReadAndSumsToZero) {
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    EXPECT_TRUE(this->sums(kernel, this->elements_.size(), 0));
  }
}

TYPED_TEST(SumTest, AddsRandomData) {
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    EXPECT_TRUE(this->sums(kernel, 0, this->elements_.size()));
  }
}

TYPED_TEST(SumTest, AddsEveryTailLengthWithoutLeavingTheInput) {
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    for (std::size_t count = 0; count <= 2 * kernel.period + 64; ++count) {
      ASSERT_TRUE(this->sums(kernel, 0, count));
      ASSERT_TRUE(this->sums(kernel, this->elements_.size() - count, count));
    }
  }
}

TYPED_TEST(SumTest, AddsEveryAlignmentWithEveryPartialVector) {
  constexpr std::size_t kWidestLanes = 64 / sizeof(TypeParam);
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    for (std::size_t first = 0; first < kWidestLanes; ++first) {
      for (std::size_t tail = 0; tail <= 2 * kWidestLanes; ++tail) {
        ASSERT_TRUE(this->sums(kernel, first, tail));
        ASSERT_TRUE(this->sums(kernel, first, kernel.period + tail));
      }
    }
  }
}

TYPED_TEST(SumTest, CombinedSlicesEqualOneCall) {
  const auto all = this->elements_;
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    std::vector<Sum> parts{Sum{}};
    for (std::size_t first = 0; first < all.size(); first += 301) {
      parts.push_back(call(kernel, &all[first], std::min<std::size_t>(301, all.size() - first)));
    }
    const Sum combined = combine(kType<TypeParam>, parts, kernel.variant == "checked");
    const Sum whole = call(kernel, all.data(), all.size());
    EXPECT_EQ(combined.integer, whole.integer) << kernel.variant;
    EXPECT_EQ(combined.real, whole.real) << kernel.variant;
    EXPECT_EQ(combined.overflows, whole.overflows) << kernel.variant;
  }
}

template <typename T>
class CheckedTest : public testing::Test {};
TYPED_TEST_SUITE(CheckedTest, Integers);

TYPED_TEST(CheckedTest, CountsAnAddOnlyOnceItPassesTheMaximum) {
  constexpr TypeParam kMax = std::numeric_limits<TypeParam>::max();
  const std::vector<TypeParam> elements{kMax - 1, 1, 0, 1, kMax, kMax};
  const Kernel checked = available_kernels(kType<TypeParam>).at(1);
  std::vector<std::uint64_t> overflows;
  for (std::size_t count = 1; count <= elements.size(); ++count) {
    overflows.push_back(call(checked, elements.data(), count).overflows);
  }
  EXPECT_THAT(overflows, testing::ElementsAre(0, 0, 0, 1, 1, 2));
}

/// The tuned variants that the operating system says this CPU can run.
std::vector<std::string_view> tuned_variants_of_cpu() {
  std::vector<std::string_view> variants;
#if defined(__x86_64__)
  std::ifstream cpuinfo("/proc/cpuinfo");
  std::set<std::string> flags;
  for (std::string word; cpuinfo >> word;) flags.insert(word);
  if (flags.contains("sse4_2")) variants.emplace_back("sse4");
  if (flags.contains("avx2")) variants.emplace_back("avx2");
  if (flags.contains("avx512bw")) variants.emplace_back("avx512");
#elif defined(__aarch64__)
  variants.emplace_back("neon");
#endif
  return variants;
}

TYPED_TEST(SumTest, OffersEveryVariantThatTheCpuCanRun) {
  std::vector<std::string_view> expected{"unoptimized", "checked", "scalar", "auto"};
  if (!std::is_integral_v<TypeParam>) std::erase(expected, "checked");
  for (const std::string_view variant : tuned_variants_of_cpu()) expected.push_back(variant);

  std::vector<std::string_view> variants;
  std::set<KernelFunction> functions;
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    variants.push_back(kernel.variant);
    functions.insert(kernel.function);
  }
  EXPECT_EQ(variants, expected);
  EXPECT_EQ(functions.size(), expected.size());
  EXPECT_EQ(best_variant(), expected.back());
}

}  // namespace
}  // namespace counters::kernels
