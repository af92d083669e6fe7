#include "engine/sampling/sampler.hpp"

#include <set>

#include "engine/host/clock_check.hpp"
#include "tests/support/scratch.hpp"

namespace counters::engine {
namespace {

using testing::Each;
using testing::SizeIs;
using testing::StartsWith;

struct Scripted {
  double wall_ns = 100;
  double hz = 3e9;
  double off_cpu = 0;
};

class Sampling : public testing::Test, public Executor {
 protected:
  /// `script` gets the case, and how many samples of it came before.
  SamplingOutcome take(const Schedule& schedule,
                       std::function<Scripted(std::size_t, std::size_t)> script) {
    script_ = std::move(script);
    Surroundings surroundings(root_.path(), {0}, {});
    return take_samples({&cases_[0], &cases_[1], &cases_[2]}, *this, surroundings, schedule,
                        [&](const std::string&, double done) { fractions_.push_back(done); });
  }

  SamplingOutcome compare(const Schedule& schedule,
                          std::function<Scripted(std::size_t, std::size_t)> script) {
    script_ = std::move(script);
    Surroundings surroundings(root_.path(), {0}, {});
    v1::CompareSpec spec;
    spec.set_metric("wall-time");
    spec.set_margin(0.01);
    return take_pairs({&cases_[0], &cases_[1]}, *this, surroundings, schedule, spec,
                      [](const std::string&, double) {});
  }

  Measurement sample(std::size_t index) override {
    const Scripted next = script_(index, std::ranges::count(order_, index));
    order_.push_back(index);
    Measurement measurement{1, {{"wall-time", "ns", next.wall_ns, v1::SOFTWARE}}};
    measurement.evidence.set_frequency_hz(next.hz);
    measurement.evidence.set_off_cpu_share(next.off_cpu);
    return measurement;
  }

  std::vector<std::string> set_aside(std::size_t index) const {
    std::vector<std::string> causes;
    for (const v1::Sample& each : cases_[index].samples()) {
      if (each.has_set_aside()) causes.push_back(each.set_aside());
    }
    return causes;
  }

  const v1::Metric& time(std::size_t index) const {
    return cases_[index].metrics().at("wall-time");
  }

  Scratch root_;
  v1::Case cases_[3];
  std::function<Scripted(std::size_t, std::size_t)> script_;
  std::vector<std::size_t> order_;
  std::vector<double> fractions_;
};

TEST_F(Sampling, EachRoundHasEveryCaseInAnOrderOfItsOwn) {
  take({.repeat = 30}, [](auto, auto) { return Scripted{}; });
  ASSERT_THAT(order_, SizeIs(90));
  std::set<std::vector<std::size_t>> orders;
  for (auto round = order_.begin(); round != order_.end(); round += 3)
    orders.emplace(round, round + 3);
  EXPECT_THAT(orders, Each(testing::UnorderedElementsAre(0, 1, 2)));
  EXPECT_THAT(orders, SizeIs(testing::Ge(4)));
  EXPECT_EQ(cases_[2].samples(29).round(), 29);
  EXPECT_TRUE(std::ranges::is_sorted(fractions_));
}

TEST_F(Sampling, WarmUpIsExecutedButNotRecorded) {
  take({.repeat = 2, .warmup = 3},
       [](auto, std::size_t before) { return Scripted{.wall_ns = before < 3 ? 999.0 : 100.0}; });
  EXPECT_THAT(order_, SizeIs(15));
  EXPECT_EQ(time(0).high(), 100);
}

TEST_F(Sampling, ASpentBudgetStillGivesThreeRounds) {
  take({.budget = Nanoseconds(1)}, [](auto, auto) { return Scripted{}; });
  EXPECT_EQ(time(1).samples(), 3);
}

TEST_F(Sampling, AnAmpleBudgetEndsAtTheMostRounds) {
  take({.budget = std::chrono::hours(1), .most_rounds = 40}, [](auto, auto) { return Scripted{}; });
  EXPECT_EQ(time(1).samples(), 40);
}

TEST_F(Sampling, SamplesInAFrequencyDropAreSetAsideAndRepeated) {
  const SamplingOutcome outcome = take({.repeat = 20}, [](std::size_t index, std::size_t before) {
    const bool is_slow = index == 1 && before >= 5 && before < 9;
    return is_slow ? Scripted{150, 2e9} : Scripted{};
  });
  EXPECT_THAT(set_aside(1), testing::AllOf(SizeIs(4), Each(StartsWith("clock speed: 2.00 GHz"))));
  EXPECT_EQ(cases_[1].samples_size(), 24);
  EXPECT_EQ(time(1).samples(), 20);
  EXPECT_EQ(time(1).high(), 100);
  EXPECT_EQ(cases_[0].samples_size(), 20);
  EXPECT_THAT(outcome.kept_disturbances, SizeIs(0));
  EXPECT_EQ(outcome.next_round, 24);
}

TEST_F(Sampling, ASlowSampleWithCleanEvidenceStays) {
  take({.repeat = 6}, [](auto, std::size_t before) { return Scripted{before == 2 ? 1e6 : 100}; });
  EXPECT_THAT(set_aside(0), SizeIs(0));
  EXPECT_EQ(time(0).high(), 1e6);
}

TEST_F(Sampling, RepeatsAreBoundedAndWhatStaysDisturbedIsReported) {
  const SamplingOutcome outcome =
      take({.repeat = 10}, [](auto, auto) { return Scripted{.off_cpu = 0.5}; });
  EXPECT_EQ(cases_[0].samples_size(), 15);
  EXPECT_EQ(time(0).samples(), 10);
  EXPECT_THAT(outcome.kept_disturbances, SizeIs(30));
}

TEST_F(Sampling, UnderABudgetNoDisturbedSampleIsKeptBesideEnoughCleanOnes) {
  const SamplingOutcome outcome =
      take({.budget = std::chrono::hours(1), .most_rounds = 40},
           [](auto, std::size_t before) { return Scripted{.off_cpu = before % 2 == 0 ? 0.5 : 0}; });
  EXPECT_EQ(time(0).samples(), 30);
  EXPECT_THAT(outcome.kept_disturbances, SizeIs(0));
}

TEST_F(Sampling, OfDisturbedSamplesThoseThatLostLeastAreKept) {
  take({.repeat = 1}, [](auto, std::size_t before) {
    return Scripted{.wall_ns = 100.0 + double(before), .off_cpu = before == 1 ? 0.2 : 0.5};
  });
  EXPECT_EQ(time(0).median(), 101);
}

TEST_F(Sampling, AComparisonStopsAsSoonAsItKnows) {
  compare({.budget = std::chrono::hours(1)},
          [](std::size_t index, auto) { return Scripted{index == 0 ? 1e9 : 2e9}; });
  EXPECT_EQ(time(1).samples(), 13);
}

TEST_F(Sampling, AClaimOfNoHarmWaitsForRareSlowExecutions) {
  compare({.budget = std::chrono::hours(1)}, [](auto, auto) { return Scripted{1e9}; });
  EXPECT_THAT(time(1).samples(), testing::AllOf(testing::Ge(90), testing::Le(95)));
}

TEST_F(Sampling, EvidenceThatSinglesOutOneSideSetsNothingAside) {
  const SamplingOutcome outcome =
      compare({.repeat = 40}, [](std::size_t index, std::size_t before) {
        return index == 1 && before % 3 == 0 ? Scripted{.wall_ns = 300, .off_cpu = 0.5}
                                             : Scripted{};
      });
  EXPECT_TRUE(outcome.one_sided);
  EXPECT_THAT(set_aside(1), SizeIs(0));
  EXPECT_NEAR(time(1).mean(), 170, 1e-9);
}

TEST_F(Sampling, SlowCommandsGetEnoughPairsWhateverTheBudget) {
  compare({.budget = Nanoseconds(1)}, [](std::size_t index, std::size_t before) {
    return Scripted{(index + before) % 2 == 0 ? 1e9 : 2e9};
  });
  EXPECT_EQ(time(1).samples(), 20);
}

TEST_F(Sampling, ADisturbedSampleTakesItsPartnerAside) {
  compare({.repeat = 20}, [](std::size_t index, std::size_t before) {
    return Scripted{.off_cpu = before == 3 + index ? 0.5 : 0};
  });
  EXPECT_THAT(set_aside(0), testing::ElementsAre(StartsWith("lost time"), StartsWith("partner")));
  EXPECT_THAT(set_aside(1), testing::ElementsAre(StartsWith("partner"), StartsWith("lost time")));
  EXPECT_EQ(time(0).samples(), 20);
}

TEST_F(Sampling, WhenEveryPairIsDisturbedAllAreUsedAndReported) {
  const SamplingOutcome outcome =
      compare({.budget = Nanoseconds(1)}, [](auto, auto) { return Scripted{.off_cpu = 0.5}; });
  EXPECT_EQ(time(1).samples(), 30);
  EXPECT_THAT(outcome.kept_disturbances, SizeIs(60));
}

std::pair<std::optional<bool>, int> settle(const std::function<double(int)>& ghz_of_block) {
  int blocks = 0;
  const auto steady = wait_for_steady_clock(
      [&] { return std::vector<double>(20, 1e9 * ghz_of_block(blocks++)); }, 25);
  return {steady, blocks};
}

TEST(ClockCheck, WaitsOutARamp) {
  EXPECT_THAT(settle([](int block) { return std::min(1 + 0.5 * block, 3.0); }),
              testing::Pair(true, 7));
}

TEST(ClockCheck, GivesUpOnAClockThatKeepsMoving) {
  EXPECT_THAT(settle([](int block) { return 2 + block % 2; }), testing::Pair(false, 25));
}

TEST(ClockCheck, WithoutAProbeIsUnknown) {
  EXPECT_EQ(wait_for_steady_clock([] { return std::vector<double>(); }, 25), std::nullopt);
}

}  // namespace
}  // namespace counters::engine
