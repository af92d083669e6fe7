#include "analysis/statistics/change_points.hpp"

#include <gmock/gmock.h>

#include <random>

namespace counters::analysis {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Each level is a number of values and their centre, with 1% of noise.
std::vector<double> noisy_levels(unsigned seed, const std::vector<std::pair<int, double>>& levels) {
  std::mt19937 random(seed);
  std::normal_distribution noise(0.0, 0.01);
  std::vector<double> values;
  for (const auto& [count, centre] : levels) {
    for (int index = 0; index < count; ++index) values.push_back(centre * (1 + noise(random)));
  }
  return values;
}

TEST(ChangePoints, FindsAStepOfThreePercentWithinTwoValues) {
  int found = 0;
  for (int seed = 0; seed < 400; ++seed) {
    const int at = 10 + seed % 21;
    const auto changes =
        find_levels(noisy_levels(seed, {{at, 100}, {40 - at, seed % 2 == 0 ? 103 : 97}}), {})
            .changes;
    found += changes.size() == 1 && std::abs(int(changes[0]) - at) <= 2 ? 1 : 0;
  }
  EXPECT_GE(found, 380);
}

TEST(ChangePoints, FindsItLessOftenInFewValuesOrNearAnEnd) {
  for (const auto& [length, at, least] : {std::tuple{20, 10, 380}, {40, 37, 320}, {10, 5, 260}}) {
    int found = 0;
    for (int seed = 0; seed < 400; ++seed) {
      const auto changes =
          find_levels(noisy_levels(seed, {{at, 100}, {length - at, 103}}), {}).changes;
      found += changes.size() == 1 && std::abs(int(changes[0]) - at) <= 2 ? 1 : 0;
    }
    EXPECT_GE(found, least) << length;
  }
}

TEST(ChangePoints, FlagsAtMostFiveInAHundredFlatSeries) {
  for (const int length : {5, 10, 20, 50, 200}) {
    int flagged = 0;
    for (int seed = 0; seed < 400; ++seed) {
      const Levels levels = find_levels(noisy_levels(seed, {{length, 100}}), {});
      flagged += !levels.changes.empty() || levels.latest_stands_apart ? 1 : 0;
    }
    EXPECT_LE(flagged, 20) << length;
  }
}

/// `share` of the values are 30% higher, by chance.
std::vector<double> with_second_mode(std::vector<double> values, unsigned seed, double share) {
  std::mt19937 random(~seed);
  for (double& value : values) value *= std::bernoulli_distribution(share)(random) ? 1.3 : 1;
  return values;
}

TEST(ChangePoints, TwoModesAreNoChange) {
  for (const double share : {0.1, 0.2, 0.5}) {
    for (const int length : {5, 10, 20, 60, 200}) {
      int flagged = 0;
      for (int seed = 0; seed < 400; ++seed) {
        const auto values = with_second_mode(noisy_levels(seed, {{length, 100}}), seed, share);
        flagged += find_levels(values, {}).changes.empty() ? 0 : 1;
      }
      EXPECT_LE(flagged, 20) << share << " of " << length;
    }
  }
}

TEST(ChangePoints, TwoModesAreNamedAndNormalNoiseIsNot) {
  int named = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const auto values = noisy_levels(seed, {{60, 100}});
    EXPECT_FALSE(find_levels(values, {}).second_mode);
    const auto mode = find_levels(with_second_mode(values, seed, 0.2), {}).second_mode;
    named += mode && std::abs(mode->ratio - 1.3) < 0.02 ? 1 : 0;
  }
  EXPECT_GE(named, 95);
}

TEST(ChangePoints, HeavyTailsAreNoChange) {
  for (const int length : {5, 10, 20, 60, 200}) {
    int flagged = 0;
    for (int seed = 0; seed < 400; ++seed) {
      std::mt19937 random(seed);
      std::vector<double> values(length);
      // In every other series, only the slow side has the tail.
      for (double& value : values) {
        const double noise = std::student_t_distribution(1.5)(random);
        value = std::exp(0.01 * std::clamp(seed % 2 == 0 ? noise : std::abs(noise), -300.0, 300.0));
      }
      flagged += find_levels(values, {}).changes.empty() ? 0 : 1;
    }
    EXPECT_LE(flagged, 20) << length;
  }
}

TEST(ChangePoints, FindsAStepOfTenPercentBeneathTwoModes) {
  int found = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const auto values = with_second_mode(noisy_levels(seed, {{30, 100}, {30, 110}}), seed, 0.1);
    const auto changes = find_levels(values, {}).changes;
    found += changes.size() == 1 && std::abs(int(changes[0]) - 30) <= 2 ? 1 : 0;
  }
  EXPECT_GE(found, 85);
}

TEST(ChangePoints, FindsARegressionAndItsRevert) {
  EXPECT_THAT(find_levels(noisy_levels(1, {{20, 100}, {4, 120}, {20, 100}}), {}).changes,
              ElementsAre(20, 24));
}

TEST(ChangePoints, OneOutlierIsNoChangeButTwoAtTheEndAre) {
  EXPECT_THAT(find_levels(noisy_levels(1, {{20, 100}, {1, 200}, {20, 100}}), {}).changes,
              IsEmpty());
  const Levels one = find_levels(noisy_levels(1, {{20, 100}, {1, 120}}), {});
  EXPECT_THAT(one.changes, IsEmpty());
  EXPECT_TRUE(one.latest_stands_apart);
  EXPECT_THAT(find_levels(noisy_levels(1, {{20, 100}, {2, 120}}), {}).changes, ElementsAre(20));
}

TEST(ChangePoints, ExactValuesChangeAtOnceBeyondTheMargin) {
  const ChangeRule exact{.margin = 0.001, .is_exact = true};
  EXPECT_THAT(find_levels({1000, 1005}, exact).changes, ElementsAre(1));
  EXPECT_THAT(find_levels({1e6, 1e6 + 1, 1e6, 2e6, 1e6}, exact).changes, ElementsAre(3, 4));
  EXPECT_THAT(find_levels({0, 0, 0, 2, 2}, exact).changes, ElementsAre(3));
  EXPECT_THAT(find_levels({0, 0, 0, 0, 0}, exact).changes, IsEmpty());
}

}  // namespace
}  // namespace counters::analysis
