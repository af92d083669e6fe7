#include <gmock/gmock.h>

#include <limits>

#include "element_types.hpp"
#include "kernels/input.hpp"

namespace counters::kernels {
namespace {

using testing::HasSubstr;
using testing::Optional;

TEST(FindErrorTest, IntegerSumMustBeExact) {
  const Reference expected{.sum = {.integer = 41, .overflows = 3}};
  EXPECT_EQ(find_error(ElementType::kU8, {.integer = 41}, expected, false), std::nullopt);
  EXPECT_EQ(find_error(ElementType::kU8, {.integer = 42}, expected, false),
            "expected the sum 41, got 42");
}

TEST(FindErrorTest, CountedOverflowsMustBeExact) {
  const Reference expected{.sum = {.integer = 41, .overflows = 3}};
  EXPECT_EQ(find_error(ElementType::kU32, expected.sum, expected, true), std::nullopt);
  EXPECT_EQ(find_error(ElementType::kU32, {.integer = 41, .overflows = 2}, expected, true),
            "expected 3 overflows, got 2");
}

TEST(FindErrorTest, FloatSumMustLieWithinTheTolerance) {
  const Reference expected{.sum = {.real = 100}, .tolerance = 0.5};
  for (const double right : {99.5, 100.5}) {
    EXPECT_EQ(find_error(ElementType::kF32, {.real = right}, expected, false), std::nullopt);
  }
  for (const double wrong : {99.4, 100.6, std::numeric_limits<double>::quiet_NaN()}) {
    EXPECT_THAT(find_error(ElementType::kF32, {.real = wrong}, expected, false),
                Optional(HasSubstr("within 0.5 of 100")));
  }
}

TEST(ToStringTest, KeepsEveryDigitAndAddsNone) {
  EXPECT_EQ(to_string(ElementType::kU64, {.integer = ~std::uint64_t{0}}), "18446744073709551615");
  EXPECT_EQ(to_string(ElementType::kF32, {.real = 0.1}), "0.1");
  EXPECT_EQ(to_string(ElementType::kF64, {.real = 0.1 + 0.2}), "0.30000000000000004");
}

template <typename T>
class FindKernelErrorTest : public testing::Test {
 protected:
  static void right(const void* data, std::size_t count, Sum* result) {
    available_kernels(kType<T>).front().function(data, count, result);
  }
  static void skips_last(const void* data, std::size_t count, Sum* result) {
    right(data, count == 0 ? 0 : count - 1, result);
  }
  /// Ones cannot expose this in u8.
  static void skips_block(const void* data, std::size_t count, Sum* result) {
    const std::size_t skipped = count > 2048 ? 256 : 0;
    right(static_cast<const T*>(data) + skipped, count - skipped, result);
  }
  static void reads_past_end(const void* data, std::size_t count, Sum* result) {
    right(data, count + 1, result);
  }
};
TYPED_TEST_SUITE(FindKernelErrorTest, Elements);

TYPED_TEST(FindKernelErrorTest, AcceptsEveryKernel) {
  for (const Kernel& kernel : available_kernels(kType<TypeParam>)) {
    EXPECT_EQ(find_kernel_error(kType<TypeParam>, kernel), std::nullopt);
  }
}

TYPED_TEST(FindKernelErrorTest, RejectsKernelThatAddsTheWrongElements) {
  for (const KernelFunction function :
       {TestFixture::skips_last, TestFixture::skips_block, TestFixture::reads_past_end}) {
    EXPECT_THAT(find_kernel_error(kType<TypeParam>, {"faulty", function, 1}),
                Optional(HasSubstr("faulty is wrong")));
  }
}

TEST(FindKernelErrorOverflowTest, RejectsCheckedKernelThatCountsNothing) {
  Kernel kernel = available_kernels(ElementType::kU8).front();
  kernel.variant = "checked";
  EXPECT_THAT(find_kernel_error(ElementType::kU8, kernel), Optional(HasSubstr("overflows")));
}

}  // namespace
}  // namespace counters::kernels
