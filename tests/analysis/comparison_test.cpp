#include "analysis/compare/comparison.hpp"

#include <gmock/gmock.h>

#include <cmath>

#include "analysis/evidence/plausibility.hpp"
#include "analysis/evidence/recorder.hpp"
#include "tests/support/text_format.hpp"
#include "views/document/json.hpp"
#include "views/text/views.hpp"

namespace counters::analysis {
namespace {

using Comparison = v1::Comparison;

class Comparing : public testing::Test {
 protected:
  /// Each figure wobbles by `noise` from round to round, differently for each command.
  void add_command(const std::vector<Figure>& figures, double noise = 0.001, int rounds = 40) {
    const int side = run_.cases_size();
    run_.mutable_spec()->mutable_command()->add_commands();
    v1::Case& added = *run_.add_cases();
    added.set_name("side" + std::to_string(side));
    added.set_side(side);
    Recorder recorder(added);
    for (int round = 0; round < rounds; ++round) {
      std::vector<Figure> sample = figures;
      for (Figure& figure : sample) {
        if (figure.value) *figure.value *= 1 + noise * std::sin(round * (1 + side) + side);
      }
      recorder.add(sample).set_round(round);
    }
    recorder.summarize();
  }

  void add_times(std::initializer_list<double> milliseconds, double noise = 0.001,
                 int rounds = 40) {
    for (const double ms : milliseconds) {
      add_command({{"wall-time", "ns", ms * 1e6, v1::SOFTWARE}}, noise, rounds);
    }
  }

  void slow_down(int side, int every, double factor) {
    v1::Case& slowed = *run_.mutable_cases(side);
    for (int round = 0; round < slowed.samples_size(); round += every) {
      (*slowed.mutable_samples(round)->mutable_values())["wall-time"] *= factor;
    }
  }

  Comparison compare(const std::string& spec = "metric: 'wall-time'") {
    *run_.mutable_spec()->mutable_command()->mutable_compare() =
        from_text<v1::CompareSpec>("margin: 0.01 " + spec);
    return *run_.mutable_comparison() = compare_cases(run_);
  }

  std::vector<v1::Verdict> verdicts(const std::string& spec = "metric: 'wall-time'") {
    const Comparison comparison = compare(spec);
    std::vector<v1::Verdict> found(comparison.rows_size());
    std::ranges::transform(comparison.rows(), found.begin(), &Comparison::Row::verdict);
    return found;
  }

  std::string text() const { return views::to_text(views::describe(run_)); }

  v1::Run run_;
};

TEST_F(Comparing, AChangeMustPassTheMarginAndTheGravestVerdictCounts) {
  add_times({100, 100.5, 98, 102});
  EXPECT_THAT(verdicts(), testing::ElementsAre(v1::SAME, v1::BETTER, v1::WORSE));
  EXPECT_EQ(compare().verdict(), v1::WORSE);
  EXPECT_NEAR(compare().geomean(), std::cbrt(1.005 * 0.98 * 1.02), 2e-4);
  EXPECT_THAT(text(), testing::ContainsRegex("-2.0%.* faster"));
}

TEST_F(Comparing, TensOfMicrosecondsAreNeitherARegressionNorProofOfNone) {
  add_times({1, 1.059, 1.2});
  EXPECT_THAT(verdicts(), testing::ElementsAre(v1::INCONCLUSIVE, v1::WORSE));
  run_.mutable_cases()->RemoveLast();
  run_.mutable_spec()->mutable_command()->mutable_commands()->RemoveLast();
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.07").gate(), Comparison::PASSED);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.02").gate(), Comparison::UNDECIDED);
  EXPECT_THAT(text(), testing::HasSubstr("Below 80.0 us"));
}

TEST_F(Comparing, OccasionalSlowExecutionsAreWorseAndSaidToBe) {
  add_times({100, 100}, 0.01, 300);
  slow_down(1, 10, 4);
  const Comparison comparison = compare("metric: 'wall-time' fail_above: 0.05");
  EXPECT_EQ(comparison.verdict(), v1::WORSE);
  EXPECT_EQ(comparison.gate(), Comparison::EXCEEDED);
  EXPECT_NEAR(comparison.rows(0).ratio(), 1, 0.01);
  EXPECT_NEAR(comparison.rows(0).means().ratio(), 1.3, 0.01);
  EXPECT_THAT(text(), testing::ContainsRegex("1 execution in[ \n]10[ \n]took[ \n]4.0[ \n]times"));
}

TEST_F(Comparing, OneSlowExecutionPassesNoGateEvenIfItWasSetAside) {
  add_times({100, 100}, 0.001, 40);
  slow_down(1, 40, 4);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.05").gate(), Comparison::UNDECIDED);
  v1::Sample& slow = *run_.mutable_cases(1)->mutable_samples(0);
  slow.set_set_aside("preemption");
  slow.mutable_evidence()->set_off_cpu_share(0.05);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.05").gate(), Comparison::UNDECIDED);
  slow.mutable_evidence()->set_off_cpu_share(0.75);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.05").gate(), Comparison::PASSED);
}

TEST_F(Comparing, ATypicalGainThatSlowExecutionsEatIsNeverBetter) {
  add_times({100, 90}, 0.001, 20);
  slow_down(1, 5, 4);
  EXPECT_EQ(compare().verdict(), v1::INCONCLUSIVE);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.05").gate(), Comparison::UNDECIDED);
}

TEST_F(Comparing, GettingRidOfSlowExecutionsIsBetter) {
  add_times({100, 100}, 0.001, 300);
  slow_down(0, 5, 3);
  EXPECT_EQ(compare().verdict(), v1::BETTER);
}

TEST_F(Comparing, FewPairsSayWhatTheyMayHaveMissed) {
  add_times({1000, 1000}, 0.001, 20);
  EXPECT_NEAR(compare().rows(0).means().missed_share(), 0.206, 0.001);
  EXPECT_THAT(text(), testing::HasSubstr("in less than 21% of them"));
}

TEST_F(Comparing, AParallelSpeedUpIsPutDownToParallelism) {
  for (const auto& [wall_ns, cpu_ns] : {std::pair{40e6, 40e6}, {23e6, 44e6}}) {
    add_command(
        {{"wall-time", "ns", wall_ns, v1::SOFTWARE}, {"task-clock", "ns", cpu_ns, v1::SOFTWARE}});
  }
  const Comparison comparison = compare();
  ASSERT_EQ(comparison.rows(0).causes_size(), 1);
  EXPECT_EQ(comparison.rows(0).causes(0).factor(), "parallelism");
}

TEST_F(Comparing, ImpossibleCountsGetNoVerdict) {
  for (const double cycles : {3.4e9, 3.4e6}) {
    add_command({{"cycles", "", cycles, v1::HARDWARE}, {"instructions", "", 3.2e9, v1::HARDWARE}});
  }
  flag_impossible_counts(run_);
  EXPECT_THAT(verdicts("metric: 'cycles'"), testing::Each(v1::INCOMPARABLE));
  EXPECT_EQ(run_.warnings(0).code(), "impossible-counts");
  EXPECT_FALSE(run_.cases(0).metrics().at("cycles").has_doubt());
}

TEST(Passes, KeepAnAlarmFromACountWithTwoValuesRare) {
  EXPECT_EQ(passes_needed(2, {}).to_be_exact, 5);  // 2 / 4^5 is 0.00195.
  EXPECT_EQ(passes_needed(2, {}).to_be_apart, 8);  // 2 / C(13, 5) is 0.00155.
  EXPECT_EQ(passes_needed(2, from_text<v1::CompareSpec>("suite_size: 30")).to_be_exact, 8);
}

TEST_F(Comparing, UserAndSystemTimeOfShortCommandsGetNoVerdict) {
  for (const double ns : {1e6, 2e6}) {
    add_command({{"user-time", "ns", ns, v1::SOFTWARE}, {"system-time", "ns", 0, v1::SOFTWARE}});
  }
  EXPECT_THAT(verdicts("metric: 'system-time'"), testing::Each(v1::INCOMPARABLE));
  EXPECT_THAT(text(), testing::HasSubstr("task-clock"));
}

TEST_F(Comparing, TimeSpentExitingIsNotWaiting) {
  for (const double exit_ns : {1e6, 90e6}) {
    add_command({{"wall-time", "ns", 100e6 + exit_ns, v1::SOFTWARE},
                 {"user-time", "ns", 100e6, v1::SOFTWARE},
                 {"system-time", "ns", exit_ns, v1::SOFTWARE},
                 {"task-clock", "ns", 100e6, v1::SOFTWARE}});
  }
  const Comparison comparison = compare();
  ASSERT_EQ(comparison.rows(0).causes_size(), 1);
  EXPECT_EQ(comparison.rows(0).causes(0).factor(), "CPU time");
}

TEST_F(Comparing, NoiseIsInconclusiveAndSaysWhatCouldHaveBeenSeen) {
  add_times({100, 101}, 0.2);
  const Comparison comparison = compare("metric: 'wall-time' fail_above: 0.02");
  EXPECT_EQ(comparison.verdict(), v1::INCONCLUSIVE);
  EXPECT_EQ(comparison.gate(), Comparison::UNDECIDED);
  EXPECT_GT(comparison.rows(0).resolution(), 0.05);
  EXPECT_THAT(text(), testing::HasSubstr("could show a change of"));
}

TEST_F(Comparing, TheGateAsksAboutItsOwnLimit) {
  add_times({100, 103});
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.02").gate(), Comparison::EXCEEDED);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.03").gate(), Comparison::UNDECIDED);
  EXPECT_EQ(compare("metric: 'wall-time' fail_above: 0.05").gate(), Comparison::PASSED);
  EXPECT_FALSE(compare().has_gate());
}

TEST_F(Comparing, MoreCommandsNeedMoreEvidenceEach) {
  add_times({100, 200}, 0.001, 13);
  EXPECT_EQ(compare().verdict(), v1::WORSE);
  add_times({100, 100, 100}, 0.001, 13);
  EXPECT_THAT(compare().rows(0).reason(), testing::HasSubstr("13 pairs are too few"));
  EXPECT_LT(compare().rows(0).p(), 0.002);
}

TEST_F(Comparing, ZeroAgainstZeroIsTheSameAndSomethingAgainstZeroHasNoRatio) {
  add_command({{"a", "", 0, v1::SOFTWARE}, {"b", "", 0, v1::SOFTWARE}, {"c", "", 5, v1::SOFTWARE}});
  add_command({{"a", "", 0, v1::SOFTWARE}, {"b", "", 5, v1::SOFTWARE}, {"c", "", 0, v1::SOFTWARE}});
  EXPECT_THAT(verdicts("metric: 'a'"), testing::ElementsAre(v1::SAME, v1::WORSE, v1::BETTER));
  const Comparison comparison = compare("metric: 'b' fail_above: 10");
  EXPECT_FALSE(comparison.rows(1).has_ratio() || comparison.rows(2).has_ratio());
  EXPECT_FALSE(comparison.has_geomean());
  EXPECT_EQ(comparison.gate(), Comparison::EXCEEDED);
  EXPECT_THAT(views::to_json(comparison), testing::Not(testing::ContainsRegex("NaN|Infinity")));
}

TEST_F(Comparing, ACountIsNeverSetAgainstAnEstimateOrAnotherScope) {
  add_command({{"cycles", "", 1e9, v1::HARDWARE},
               {"faults", "", 9, v1::SOFTWARE, v1::USER},
               {.name = "instructions", .reason = "no PMU"}});
  add_command({{"cycles", "", 2e9, v1::ESTIMATED},
               {"faults", "", 9, v1::SOFTWARE, v1::ALL},
               {.name = "instructions", .reason = "no PMU"}});
  EXPECT_THAT(verdicts("metric: 'cycles'"), testing::Each(v1::INCOMPARABLE));
  EXPECT_EQ(compare("metric: 'cycles' fail_above: 0.02").gate(), Comparison::UNDECIDED);
  EXPECT_THAT(text(), testing::HasSubstr("one side is HARDWARE"));
}

TEST_F(Comparing, AnUpperBoundGetsNoVerdict) {
  for (const bool is_bound : {false, false, true}) {
    add_command({{"max-rss", "bytes", 5e5, v1::SOFTWARE, v1::ALL, "", "", is_bound}});
  }
  EXPECT_THAT(verdicts("metric: 'max-rss'"), testing::ElementsAre(v1::SAME, v1::INCOMPARABLE));
  EXPECT_EQ(compare("metric: 'max-rss' fail_above: 0.02").gate(), Comparison::UNDECIDED);
  EXPECT_THAT(text(), testing::HasSubstr("only an upper bound"));
}

TEST_F(Comparing, SaysWhatMoved) {
  const auto add = [&](double instructions, double ipc, double hz, double waiting_ns) {
    const double cpu_ns = instructions / ipc / hz * 1e9;
    add_command({{"wall-time", "ns", cpu_ns + waiting_ns, v1::SOFTWARE},
                 {"task-clock", "ns", cpu_ns, v1::SOFTWARE},
                 {"instructions:u", "", instructions, v1::HARDWARE},
                 {"ipc", "", ipc, v1::HARDWARE},
                 {"frequency", "Hz", hz, v1::HARDWARE}},
                0);
  };
  add(1e9, 2, 3e9, 1e6);
  add(1.2e9, 2, 3e9, 1e6);
  add(1e9, 1.5, 3e9, 1e6);
  add(1e9, 2, 2e9, 1e6);
  add(1e9, 2, 3e9, 90e6);
  std::vector<std::string> factors;
  const Comparison comparison = compare();
  for (const Comparison::Row& row : comparison.rows()) {
    for (const Comparison::Cause& cause : row.causes()) {
      factors.push_back(cause.factor());
      EXPECT_NEAR(cause.share(), 1, 0.01);
    }
  }
  EXPECT_THAT(factors, testing::ElementsAre("instructions", "cycles per instruction", "clock speed",
                                            "waiting"));
  EXPECT_EQ(comparison.rows(8).verdict(), v1::WORSE) << "a lower IPC";
}

}  // namespace
}  // namespace counters::analysis
