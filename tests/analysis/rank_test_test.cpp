// The expected values come from scipy_values.py.
#include "analysis/statistics/rank_test.hpp"

#include <gmock/gmock.h>

namespace counters::analysis {
namespace {

void expect_rank_p(const std::vector<double>& first, const std::vector<double>& second, double p) {
  EXPECT_NEAR(rank_test_p(first, second), p, 1e-12);
  EXPECT_NEAR(rank_test_p(second, first), p, 1e-12);
}

TEST(RankTest, IsExactForFewValues) {
  expect_rank_p({1, 4, 6, 7, 9, 12, 15}, {5, 8, 10, 11, 13, 14, 16, 17, 18}, 0.07115384615384615);
  expect_rank_p({1, 1, 2, 2, 2, 3}, {2, 3, 3, 4, 4, 4, 5}, 0.015151515151515152);
  expect_rank_p({1, 2, 3, 4}, {5, 6, 7, 8}, least_rank_p(4, 4));
  expect_rank_p({7, 7, 7}, {7, 7}, 1);
  expect_rank_p({1}, {2}, 1);
}

TEST(RankTest, IsNormalForMany) {
  std::vector<double> first(60);
  std::vector<double> second(70);
  for (int index = 0; index < 60; ++index) first[index] = index % 17;
  for (int index = 0; index < 70; ++index) second[index] = index % 19 + 1;
  expect_rank_p(first, second, 0.03572959123189803);
  EXPECT_EQ(least_rank_p(100'000, 100'000), 0);
}

TEST(RankTest, HolmsCorrectionKeepsTheOrder) {
  EXPECT_THAT(corrected_for_number({0.04, 0.01, 0.03, 0.6}),
              testing::Pointwise(testing::DoubleNear(1e-12), {0.09, 0.04, 0.09, 0.6}));
}

}  // namespace
}  // namespace counters::analysis
