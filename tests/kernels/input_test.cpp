#include "kernels/input.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "element_types.hpp"

namespace counters::kernels {
namespace {

template <typename T>
class InputTest : public testing::Test {};
TYPED_TEST_SUITE(InputTest, Elements);

TYPED_TEST(InputTest, ConstantFillsWriteTheirValue) {
  auto elements = filled<TypeParam>(Fill::kOnes, 3);
  fill(kType<TypeParam>, Fill::kZero, 1, 1, &elements[1]);
  EXPECT_EQ(elements, (std::vector<TypeParam>{1, 0, 1}));
}

TYPED_TEST(InputTest, SlicesFillAsTheWholeDoes) {
  const auto whole = filled<TypeParam>(Fill::kRandom, 64);
  for (std::size_t first = 0; first < 20; ++first) {
    for (std::size_t count = 0; count < 20; ++count) {
      std::vector<TypeParam> slice(count);
      fill(kType<TypeParam>, Fill::kRandom, first, count, slice.data());
      ASSERT_TRUE(std::equal(slice.begin(), slice.end(), &whole[first])) << first << '+' << count;
    }
  }
}

TYPED_TEST(InputTest, RandomElementsSpanTheirRange) {
  const auto elements = filled<TypeParam>(Fill::kRandom, 10000);
  const double limit = std::is_integral_v<TypeParam> ? std::ldexp(1, 8 * sizeof(TypeParam)) : 1;
  const auto [least, most] = std::minmax_element(elements.begin(), elements.end());
  EXPECT_THAT(static_cast<double>(*least) / limit,
              testing::AllOf(testing::Ge(0), testing::Lt(.01)));
  EXPECT_THAT(static_cast<double>(*most) / limit, testing::AllOf(testing::Gt(.99), testing::Lt(1)));
}

TYPED_TEST(InputTest, ReferenceIsTheSumOfTheFill) {
  for (const Fill pattern : {Fill::kRandom, Fill::kOnes, Fill::kZero}) {
    for (const std::size_t count : {0, 1, 7, 8, 9, 256, 1003}) {
      const auto elements = filled<TypeParam>(pattern, count);
      const Sum expected = reference(kType<TypeParam>, pattern, count).sum;
      if constexpr (std::is_integral_v<TypeParam>) {
        TypeParam total = 0;
        std::uint64_t overflows = 0;
        for (const TypeParam x : elements) overflows += __builtin_add_overflow(total, x, &total);
        EXPECT_EQ(expected.integer, total) << count;
        EXPECT_EQ(expected.overflows, overflows) << count;
      } else {
        // A long double has the 63 bits that these totals need.
        const long double total = std::accumulate(elements.begin(), elements.end(), 0.0L);
        EXPECT_EQ(expected.real, static_cast<double>(total)) << count;
      }
    }
  }
}

TEST(ReferenceTest, CountsOnesBeyondThirtyTwoBits) {
  const Sum sum = reference(ElementType::kU8, Fill::kOnes, 10'000'000'003).sum;
  EXPECT_EQ(sum.integer, 3U);
  EXPECT_EQ(sum.overflows, 39'062'500U);
}

TEST(ReferenceTest, FloatToleranceStaysBelowThreeMillionthsAtOneGibibyte) {
  const Reference f32 = reference(ElementType::kF32, Fill::kOnes, 1 << 28);
  EXPECT_LT(f32.tolerance, 3e-6 * f32.sum.real);
  const Reference f64 = reference(ElementType::kF64, Fill::kOnes, 1 << 27);
  EXPECT_LT(f64.tolerance, 2e-8 * f64.sum.real);
}

template <typename T>
class FloatBoundTest : public testing::Test {};
TYPED_TEST_SUITE(FloatBoundTest, Floats);

TYPED_TEST(FloatBoundTest, HoldsOnMillionsOfRandomElements) {
  const auto elements = filled<TypeParam>(Fill::kRandom, 2'000'003);
  const Reference expected = reference(kType<TypeParam>, Fill::kRandom, elements.size());
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    EXPECT_NEAR(call(kernel, elements.data(), elements.size()).real, expected.sum.real,
                expected.tolerance)
        << kernel.variant;
  }
}

// An f32 lane that holds 2^24 ignores every further 1. Starting the lanes there shows, without a
// gibibyte of input, whether a kernel moves them into doubles in time.
TEST(F32BoundTest, HoldsWhenLanesAreTooLargeToTakeAOne) {
  constexpr std::size_t kLarge = 256;
  std::vector<float> elements(200'000, 1);
  std::fill_n(elements.begin(), kLarge, 0x1p24F);
  const double exact = kLarge * 0x1p24 + static_cast<double>(elements.size() - kLarge);
  const Reference ones = reference(ElementType::kF32, Fill::kOnes, elements.size());
  for (const Kernel& kernel : available_kernels(ElementType::kF32)) {
    EXPECT_NEAR(call(kernel, elements.data(), elements.size()).real, exact,
                exact * ones.tolerance / ones.sum.real)
        << kernel.variant;
  }
}

}  // namespace
}  // namespace counters::kernels
