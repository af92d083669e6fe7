#include <gtest/gtest.h>

#include "profile/costs/estimate.hpp"
#include "profile/recording/address_spaces.hpp"

namespace counters::profile {
namespace {

TEST(AddressSpaces, ASampleMeetsTheMappingsOfItsTime) {
  const Tally tally = tally_of({{Record::kSample, 3, 8, 0, 0x1010},
                                {Record::kSample, 5, 8, 0, 0x1010},
                                {Record::kSample, 7, 8, 0, 0x1010},
                                {Record::kSample, 7, 7, 0, 0x1010},
                                {Record::kSample, 9, 7, 0, 0x1010},
                                {Record::kMapping, 1, 7, 0, 0x1000, 0x100, 0x200, "/parent"},
                                {Record::kFork, 2, 8, 7},
                                {Record::kExec, 4, 8},
                                {Record::kMapping, 6, 8, 0, 0x1000, 0x100, 0, "/child"},
                                {Record::kMapping, 8, 7, 0, 0x1000, 0x20, 0, "//anon"}});
  EXPECT_EQ(tally, (Tally{{"/parent", {{0x210, 2}}},
                          {"/child", {{0x10, 1}}},
                          {"[unknown]", {{0, 1}}},
                          {"[anonymous code]", {{0, 1}}}}));
}

CostSamples cost_samples_of(const std::vector<std::uint64_t>& counts) {
  CostSamples cost_samples;
  for (std::size_t round = 0; round < counts.size(); ++round) {
    if (counts[round] > 0) cost_samples.add(round, counts[round], 10);
  }
  return cost_samples;
}

TEST(Estimate, TheErrorIsThatOfTheSpreadOrOfTheSamples) {
  const Estimate spread = estimate(cost_samples_of({0, 100, 200}), 3);
  EXPECT_DOUBLE_EQ(spread.mean, 1000);
  EXPECT_NEAR(spread.error, 2484, 1);  // 4.303 * 1000 / sqrt(3)
  EXPECT_DOUBLE_EQ(estimate(cost_samples_of({25, 25, 25, 25}), 4).error, 1.96 * 10 * 10 / 4);
}

TEST(Estimate, WhatARoundDoesToBothSidesCancels) {
  const Estimate change =
      estimate_difference(cost_samples_of({100, 400, 900}), cost_samples_of({200, 500, 1000}), 3);
  EXPECT_DOUBLE_EQ(change.mean, 1000);
  EXPECT_NEAR(change.error, 364, 1);  // 1.96 * 10 * sqrt(3100) / 3
}

}  // namespace
}  // namespace counters::profile
