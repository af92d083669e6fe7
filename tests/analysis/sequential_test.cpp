#include "analysis/statistics/sequential.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <functional>
#include <random>

#include "analysis/compare/verdict.hpp"
#include "analysis/statistics/orders.hpp"

namespace counters::analysis {
namespace {

// The expected values are what scipy_values.py prints.
TEST(Statistics, AgreeWithSciPy) {
  std::vector<double> differences(60);
  for (int step = 0; step < 60; ++step) {
    differences[step] = 0.02 + 0.03 * std::sin(step * step) + (step % 17 == 9 ? 0.8 : 0);
  }
  const SequentialTest test(differences);
  EXPECT_NEAR(test.estimate(), 0.02012725, 1e-6);
  EXPECT_NEAR(test.interval(0.002).low, 0.00661414, 1e-6);
  EXPECT_NEAR(test.interval(0.002).high, 0.03586297, 1e-6);
  EXPECT_NEAR(test.p() / 1.694601e-06, 1, 1e-4);
  EXPECT_NEAR(robust_deviation(differences), 0.03052651, 1e-6);

  const Interval ranked = median_interval(differences).value();
  std::ranges::sort(differences);
  EXPECT_EQ(ranked.low, differences[22 - 1]);
  EXPECT_NEAR(median_interval({10, 11, 13, 10.5})->low, 9.2329892, 1e-6);
  EXPECT_NEAR(median_interval({10, 11, 13, 10.5})->high, 13.2715101, 1e-6);
}

TEST(SequentialTest, SurvivesALongLosingStreak) {
  std::vector<double> differences(3000, -1);
  differences.resize(100'000, 1);
  EXPECT_LT(SequentialTest(differences).p(), 1e-300);
}

TEST(BalancedOrders, GiveEveryCaseEveryPlaceEquallyOften) {
  for (const std::size_t cases : {2, 3, 7}) {
    BalancedOrders orders(cases, 1);
    std::vector<int> places(cases * cases);
    for (int round = 0; round < 168; ++round) {
      const std::vector<std::size_t> order = orders.next();
      for (std::size_t place = 0; place < cases; ++place) ++places[order[place] * cases + place];
    }
    EXPECT_THAT(places, testing::Each(168 / cases));
  }
}

/// The logarithm of one execution's time after another, on a machine with the named trouble.
class SimulatedMachine {
 public:
  SimulatedMachine(std::string trouble, std::uint64_t seed)
      : trouble_(std::move(trouble)), random_(seed), orders_(2, seed) {}

  Pair next_pair(double ratio) {
    double times[2];
    for (const std::size_t side : orders_.next()) times[side] = std::exp(next_noise());
    return {times[0], times[1] * ratio};
  }

 private:
  double next_noise() {
    const double jitter = 0.02 * std::normal_distribution<double>()(random_);
    const double chance = std::uniform_real_distribution<double>()(random_);
    ++executions_;
    if (trouble_ == "Drift") return (state_ += 0.004 + jitter / 2) + jitter;
    if (trouble_ == "HeavyTails") return jitter + 0.005 / std::max(chance, 0.001);
    if (trouble_ == "TwoModes") return jitter + (chance < 0.3 ? 0.4 : 0);
    if (trouble_ == "Autocorrelation") return state_ = 0.8 * state_ + jitter;
    if (trouble_ == "Bursts") return jitter + (state_ = chance < 0.1 ? 0.7 - state_ : state_);
    return jitter + (executions_ % 2 == 0 ? 0.05 : 0);  // The second of a pair is slower.
  }

  std::string trouble_;
  std::mt19937_64 random_;
  BalancedOrders orders_;
  double state_ = 0;
  int executions_ = 0;
};

class Simulation : public testing::TestWithParam<const char*> {
 protected:
  /// Looks as the sampler does, and stops at the first verdict.
  static v1::Comparison::Row compare(SimulatedMachine machine, double ratio, std::size_t most) {
    v1::Comparison::Row row;
    std::vector<Pair> pairs;
    for (std::size_t look = 13; look <= most; look += 1 + look / 4) {
      while (pairs.size() < look) pairs.push_back(machine.next_pair(ratio));
      row.Clear();
      judge_pairs(pairs, {}, row);
      if (row.verdict() != v1::INCONCLUSIVE) break;
    }
    return row;
  }
};

TEST_P(Simulation, SameAgainstSameRaisesHardlyAnyAlarm) {
  int alarms = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const v1::Verdict verdict = compare({GetParam(), std::uint64_t(trial)}, 1, 120).verdict();
    alarms += verdict == v1::WORSE || verdict == v1::BETTER ? 1 : 0;
  }
  EXPECT_LE(alarms, 2);
}

TEST_P(Simulation, ARealChangeIsFoundAndItsIntervalHoldsWhereSamplingStops) {
  int found = 0;
  int held = 0;
  for (int trial = 0; trial < 100; ++trial) {
    const v1::Comparison::Row row = compare({GetParam(), std::uint64_t(trial)}, 1.08, 700);
    found += row.verdict() == v1::WORSE ? 1 : 0;
    held += row.low() <= 1.08 && 1.08 <= row.high() ? 1 : 0;
  }
  EXPECT_GE(found, 95);
  EXPECT_GE(held, 99);
}

// At 10%, a rule that broke under repeated looks would show within these trials.
TEST_P(Simulation, LookingAfterEveryPairKeepsTheLevel) {
  int misses = 0;
  for (int trial = 0; trial < 300; ++trial) {
    SimulatedMachine machine(GetParam(), trial);
    std::vector<double> differences;
    bool has_missed = false;
    while (differences.size() < 60 && !has_missed) {
      const Pair pair = machine.next_pair(1);
      differences.push_back(std::log(pair.changed / pair.base));
      has_missed = SequentialTest(differences).p() <= 0.1;
    }
    misses += has_missed ? 1 : 0;
  }
  EXPECT_LE(misses, 30);
}

TEST_P(Simulation, AChangeJustPastTheMarginIsHardlyEverCalledTheSame) {
  int misses = 0;
  for (int trial = 0; trial < 100; ++trial) {
    misses += compare({GetParam(), std::uint64_t(trial)}, 1.011, 400).verdict() == v1::SAME ? 1 : 0;
  }
  EXPECT_LE(misses, 1);
}

TEST_P(Simulation, OccasionalSlowExecutionsHardlyEverPassAGate) {
  int passes = 0;
  for (int trial = 0; trial < 100; ++trial) {
    SimulatedMachine machine(GetParam(), trial);
    std::mt19937 random(trial);
    std::vector<Pair> pairs;
    for (const std::size_t look : {90, 110, 140, 200}) {
      while (pairs.size() < look) pairs.push_back(machine.next_pair(random() % 10 == 0 ? 4 : 1));
      v1::Comparison::Row row;
      judge_pairs(pairs, {}, row);
      passes += gate_of(row, 0.05) == v1::Comparison::PASSED ? 1 : 0;
    }
  }
  EXPECT_LE(passes, 1);
}

TEST(CountsThatAreOftenZero, AreNotTheSameAsZeroBecauseAnEarlyMedianIs) {
  std::mt19937 random(10);
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<Pair> pairs;
    while (pairs.size() < 30) {
      pairs.push_back({0, random() % 100 < 65 ? 10.0 : 0.0});
      v1::Comparison::Row row;
      judge_pairs(pairs, {}, row);
      ASSERT_NE(row.verdict(), v1::SAME);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Troubles, Simulation,
                         testing::Values("Drift", "HeavyTails", "TwoModes", "Autocorrelation",
                                         "Bursts", "OrderEffect"),
                         [](const auto& trouble) { return std::string(trouble.param); });

}  // namespace
}  // namespace counters::analysis
