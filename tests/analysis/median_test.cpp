#include "analysis/statistics/median.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "analysis/evidence/recorder.hpp"

namespace counters::analysis {
namespace {

std::vector<double> one_to(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

TEST(Median, OfAnEvenCountLiesBetweenTheMiddleTwo) {
  EXPECT_EQ(median({4, 1, 100, 2}), 3);
  EXPECT_EQ(median({7}), 7);
}

// The ranks of the sign test's table.
TEST(MedianInterval, TakesTheBinomialRanks) {
  for (const auto& [count, rank] :
       {std::pair{6, 1}, {8, 1}, {9, 2}, {20, 6}, {30, 10}, {100, 40}}) {
    const Interval interval = median_interval(one_to(count)).value();
    EXPECT_EQ(interval.low, rank) << count;
    EXPECT_EQ(interval.high, count + 1 - rank) << count;
  }
}

TEST(MedianInterval, OfOneValueIsAbsent) { EXPECT_FALSE(median_interval({5})); }

TEST(MedianInterval, HoldsTheTrueMedian95TimesIn100) {
  std::mt19937_64 random(3);
  std::lognormal_distribution<double> time(0, 0.3);
  for (const std::size_t count : {2, 3, 5, 6, 17, 60}) {
    int held = 0;
    for (int trial = 0; trial < 1000; ++trial) {
      std::vector<double> values(count);
      for (double& value : values) value = time(random);
      const Interval interval = median_interval(values).value();
      held += interval.low <= 1 && 1 <= interval.high ? 1 : 0;
    }
    EXPECT_GE(held, 930) << count;
    EXPECT_LE(held, 990) << count;
  }
}

TEST(Recorder, LeavesSetAsideSamplesInTheRecordButOutOfTheMetrics) {
  v1::Case recorded;
  Recorder recorder(recorded);
  recorder.add({{"wall-time", "ns", 10, v1::SOFTWARE}});
  recorder.add({{"wall-time", "ns", 900, v1::SOFTWARE}}).set_set_aside("preemption");
  recorder.add({{"wall-time", "ns", 12, v1::SOFTWARE}});
  recorder.summarize();
  EXPECT_EQ(recorded.samples_size(), 3);
  EXPECT_EQ(recorded.metrics().at("wall-time").median(), 11);
  EXPECT_EQ(recorded.metrics().at("wall-time").samples(), 2);
}

TEST(Recorder, OneScaledSampleMarksTheMetric) {
  v1::Case recorded;
  Recorder recorder(recorded);
  for (const v1::Source source : {v1::HARDWARE, v1::SCALED, v1::HARDWARE}) {
    recorder.add({{"cycles", "", 5, source}});
  }
  recorder.summarize();
  EXPECT_EQ(recorded.metrics().at("cycles").source(), v1::SCALED);
}

TEST(Recorder, AValueThatOnlySomeSamplesHaveIsNotedAndSuchAnEstimateIsDropped) {
  v1::Case recorded;
  Recorder recorder(recorded);
  recorder.add({{.name = "ipc", .reason = "too short"}, {.name = "cycles", .reason = "no turn"}});
  recorder.add({{"ipc", "", 1, v1::ESTIMATED}, {"cycles", "", 5, v1::SCALED}});
  recorder.summarize();
  EXPECT_FALSE(recorded.metrics().at("ipc").has_median());
  EXPECT_EQ(recorded.metrics().at("ipc").reason(), "too short");
  EXPECT_EQ(recorded.metrics().at("cycles").note(), "some samples have no value: no turn");
}

TEST(Recorder, AMissingValueIsAbsentWithItsReasonAndAZeroIsPresent) {
  v1::Case recorded;
  Recorder recorder(recorded);
  recorder.add({{.name = "cycles", .reason = "no PMU"},
                {"page-faults", "", 0, v1::SOFTWARE},
                {"throughput", "bytes/s", INFINITY, v1::SOFTWARE}});
  recorder.summarize();
  EXPECT_FALSE(recorded.metrics().at("cycles").has_median());
  EXPECT_EQ(recorded.metrics().at("cycles").reason(), "no PMU");
  EXPECT_TRUE(recorded.metrics().at("page-faults").has_median());
  EXPECT_EQ(recorded.metrics().at("throughput").source(), v1::UNAVAILABLE);
  EXPECT_EQ(recorded.samples(0).values().size(), 1);
}

}  // namespace
}  // namespace counters::analysis
