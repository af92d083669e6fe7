#include "analysis/diff/diff.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "analysis/evidence/recorder.hpp"
#include "proto/runs.hpp"
#include "tests/support/text_format.hpp"

namespace counters::analysis {
namespace {

class Diffing : public testing::Test {
 protected:
  using Row = v1::Comparison::Row;

  Diffing() {
    for (Side& side : sides_) {
      *side.runs.add_runs() = from_text<v1::Run>("state: DONE host { name: 'h' cpu_model: 'M' }");
      side.runs.mutable_runs(0)->set_id(&side == sides_.data() ? "base" : "new");
    }
  }

  v1::Run& run_of(int side) { return *sides_[side].runs.mutable_runs(0); }

  /// The samples spread by 0.5%, unless the figure is no time.
  v1::Case& add(int side, const std::string& name, Figure figure, int samples = 10) {
    v1::Case& added = *run_of(side).add_cases();
    added.set_name(name);
    added.set_key(name);
    Recorder recorder(added);
    const double centre = figure.value.value_or(0);
    for (int index = 0; index < samples; ++index) {
      figure.value = centre * (figure.unit == "ns" ? 1 + 0.001 * (index - (samples - 1) / 2.0) : 1);
      recorder.add({figure}).set_calls(calls_);
    }
    recorder.summarize();
    return added;
  }

  void add_times(const std::string& name, double base, double changed, int samples = 10) {
    add(0, name, {"wall-time", "ns", base, v1::SOFTWARE}, samples);
    add(1, name, {"wall-time", "ns", changed, v1::SOFTWARE}, samples);
  }

  void add_values(int side, const std::vector<double>& times, double factor) {
    v1::Case& added = *run_of(side).add_cases() = from_text<v1::Case>("name: 'v' key: 'v'");
    Recorder recorder(added);
    for (const double time : times)
      recorder.add({{"wall-time", "ns", time * factor, v1::SOFTWARE}});
    recorder.summarize();
  }

  void add_history(int runs, double noise, const std::string& host = "h") {
    std::mt19937 random(1);
    std::normal_distribution drift(0.0, noise);
    for (int index = 0; index < runs; ++index) {
      auto& summary = *history_.add_summaries() = from_text<v1::CaseSummary>(
          "cpu_model: 'M' metrics { key: 'wall-time' value { source: SOFTWARE scope: ALL } }");
      summary.set_host(host);
      (*summary.mutable_metrics())["wall-time"].set_median(1e6 * std::exp(drift(random)));
    }
  }

  v1::Comparison diff(const std::string& spec = "", double threshold = 0) {
    return diff_sides(sides_, {from_text<v1::CompareSpec>(spec), threshold},
                      [&](const std::string&) { return history_; });
  }

  std::vector<Side> sides_{{"a"}, {"b"}};
  v1::CaseSummaries history_;
  std::uint32_t calls_ = 1;
};

TEST_F(Diffing, ASignificantChangeWithinTheDriftIsInconclusive) {
  add_times("small", 1e6, 1.15e6);
  add_times("large", 1e6, 1.5e6);
  add_times("gain", 1e6, 0.5e6);
  const v1::Comparison result = diff();
  EXPECT_EQ(result.rows(0).name(), "large");
  EXPECT_EQ(result.rows(0).verdict(), v1::WORSE);
  EXPECT_EQ(result.rows(1).verdict(), v1::INCONCLUSIVE);
  EXPECT_LT(result.rows(1).corrected_p(), 0.001);
  EXPECT_THAT(result.rows(1).reason(), testing::HasSubstr("counterctl compare"));
  EXPECT_EQ(result.rows(2).verdict(), v1::BETTER);
  EXPECT_NEAR(result.geomean(), std::cbrt(1.15 * 1.5 * 0.5), 1e-9);
  EXPECT_EQ(result.totals(0).better() + result.totals(0).worse(), 2);
}

TEST_F(Diffing, SteadySamplesThatCoverSecondsNeedLessAllowance) {
  calls_ = 1000;
  add_times("x", 1e6, 1.15e6);
  EXPECT_EQ(diff().verdict(), v1::WORSE);
}

TEST_F(Diffing, ASlowerClockIsNoRegression) {
  add_times("x", 1e6, 1.5e6);
  (*run_of(0).mutable_cases(0)->mutable_metrics())["frequency"].set_median(3e9);
  (*run_of(1).mutable_cases(0)->mutable_metrics())["frequency"].set_median(2e9);
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
}

TEST_F(Diffing, AQuietHistoryOfThatHostNarrowsTheAllowance) {
  add_times("x", 1e6, 1.05e6);
  add_history(30, 0.005, "another");
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
  add_history(30, 0.005);
  EXPECT_EQ(diff().verdict(), v1::WORSE);
  EXPECT_EQ(diff().rows(0).drift_runs(), 30);
  EXPECT_EQ(diff("fail_above: 0.1").gate(), v1::Comparison::PASSED);
  EXPECT_EQ(diff("fail_above: 0.05").gate(), v1::Comparison::UNDECIDED);
  EXPECT_EQ(diff("fail_above: 0.01").gate(), v1::Comparison::EXCEEDED);
}

TEST_F(Diffing, NeitherAnOutlierNorLastingChangesAreDrift) {
  add_times("x", 1e6, 1.2e6);
  for (const std::string factors : {"111112111111", "444422221111", "111122221111"}) {
    history_.Clear();
    add_history(12, 0.01);
    for (int run = 0; run < 12; ++run) {
      v1::Metric& time = (*history_.mutable_summaries(run)->mutable_metrics())["wall-time"];
      time.set_median(time.median() * (factors[run] - '0'));
    }
    EXPECT_EQ(diff().verdict(), v1::WORSE) << factors;
  }
}

TEST_F(Diffing, WithoutAModelOtherFactsTellCpusApart) {
  add_times("x", 1e6, 2e6);
  for (const auto& [base, changed, verdict] :
       {std::tuple{"architecture: 'amd64'", "architecture: 'arm64'", v1::INCOMPARABLE},
        {"caches { bytes: 1 }", "caches { bytes: 2 }", v1::INCOMPARABLE},
        {"name: 'a'", "name: 'b'", v1::INCOMPARABLE},
        {"name: 'a' cpu_model: 'M'", "name: 'b' cpu_model: 'M'", v1::WORSE},
        {"", "name: 'b'", v1::WORSE}}) {
    *run_of(0).mutable_host() = from_text<v1::Host>(base);
    *run_of(1).mutable_host() = from_text<v1::Host>(changed);
    EXPECT_EQ(diff().verdict(), verdict) << changed;
  }
}

TEST_F(Diffing, ABenchmarkWithoutTheDecidingMetricIsListed) {
  add_times("x", 10, 10);
  for (const int side : {0, 1}) add(side, "size", {"B/op", "bytes", 10, v1::IMPORTED});
  EXPECT_EQ(diff().unmatched(0).failure(), "it has no wall-time");
  EXPECT_FALSE(diff().unmatched(0).has_side());
}

TEST_F(Diffing, AWildHistoryWidensIt) {
  add_times("x", 1e6, 1.5e6);
  add_history(30, 0.2);
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
}

TEST_F(Diffing, CountsNeedNoAllowanceAndExactOnesNoRepeats) {
  add(0, "x", {"instructions", "", 1000, v1::TRACED}, 1);
  add(1, "x", {"instructions", "", 1007, v1::TRACED}, 1);
  add(0, "y", {"page-faults", "", 100, v1::SOFTWARE});
  add(1, "y", {"page-faults", "", 103, v1::SOFTWARE});
  EXPECT_EQ(diff("metric: 'instructions'").verdict(), v1::SAME);
  EXPECT_EQ(diff("metric: 'instructions' fail_above: 0.005").gate(), v1::Comparison::EXCEEDED);
  EXPECT_EQ(diff("metric: 'page-faults'").verdict(), v1::WORSE);
}

TEST_F(Diffing, TooFewSamplesAreSaidToBeTooFew) {
  add_times("x", 1e6, 2e6, 3);
  EXPECT_EQ(diff().rows(0).reason(),
            "the samples are too few; 4 on each side are enough for a verdict");
}

TEST_F(Diffing, ATriplingWithoutOverlapIsWorseWhateverTheSpreadAndTheHistory) {
  const std::vector<double> wide{500, 520, 540, 600, 750, 1000, 1250, 1300, 1400, 1450};
  add_values(0, wide, 1);
  add_values(1, wide, 3);
  add_times("few", 1e6, 3e6, 2);
  EXPECT_EQ(diff().totals(0).worse(), 2);
  add_history(30, 0.6);
  EXPECT_EQ(diff("fail_above: 0.05").totals(0).worse(), 2);
  EXPECT_EQ(diff("fail_above: 0.05").gate(), v1::Comparison::EXCEEDED);
}

TEST_F(Diffing, OccasionalSlowSamplesAreWorse) {
  std::vector<double> times(300);
  for (int index = 0; index < 300; ++index) times[index] = 1e6 + 100 * (index % 7);
  add_values(0, times, 1);
  for (int index = 0; index < 300; index += 10) times[index] *= 4;
  add_values(1, times, 1);
  EXPECT_EQ(diff("fail_above: 0.3").gate(), v1::Comparison::UNDECIDED);
  add_history(30, 0.005);
  EXPECT_EQ(diff("fail_above: 0.05").gate(), v1::Comparison::EXCEEDED);
  EXPECT_NEAR(diff().rows(0).means().tail().share(), 0.1, 1e-9);
}

TEST_F(Diffing, DriftIsLearnedOverTheDistanceThatIsJudged) {
  add_times("x", 1e6, 1.1e6);
  add_history(80, 0.003);
  // The machine slows down by 10% halfway, under one and the same program.
  for (int index = 0; index < 80; ++index) {
    v1::CaseSummary& run = *history_.mutable_summaries(index);
    run.mutable_submitted()->set_seconds(60 * index);
    run.mutable_conditions()->set_fingerprint("same");
    run.mutable_conditions()->set_output(v1::TO_NULL);
    v1::Metric& time = (*run.mutable_metrics())["wall-time"];
    time.set_median(time.median() * (index < 40 ? 1 : 1.1));
  }
  run_of(1).mutable_submitted()->set_seconds(60);
  EXPECT_EQ(diff().verdict(), v1::WORSE);
  run_of(1).mutable_submitted()->set_seconds(60 * 40);
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
  EXPECT_LT(diff().rows(0).drift(), 0.14);
  for (int index = 40; index < 80; ++index) {
    history_.mutable_summaries(index)->mutable_conditions()->set_fingerprint("another");
  }
  EXPECT_EQ(diff().verdict(), v1::WORSE) << "that step was the code's";
  run_of(1).mutable_submitted()->set_seconds(60 * 4000);
  EXPECT_FALSE(diff().rows(0).has_drift_runs()) << "the history does not reach that far";
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
}

TEST_F(Diffing, ALargeStepIsNoDriftWhereTheFingerprintMayMissCode) {
  add_times("x", 1e6, 1.5e6);
  add_history(12, 0.01);
  for (int index = 0; index < 12; ++index) {
    v1::CaseSummary& run = *history_.mutable_summaries(index);
    *run.mutable_conditions() = from_text<v1::Conditions>("output: TO_NULL fingerprint: 'python'");
    if (index >= 6) (*run.mutable_metrics())["wall-time"].set_median(1.5e6 + index);
  }
  EXPECT_EQ(diff().verdict(), v1::WORSE);
}

TEST_F(Diffing, TwoEqualSimulationsProveNoExactCount) {
  add(0, "x", {"instructions", "", 1000, v1::SIMULATED}, 2);
  add(1, "x", {"instructions", "", 1030, v1::SIMULATED}, 2);
  EXPECT_EQ(diff().verdict(), v1::INCONCLUSIVE);
  for (const int side : {0, 1}) {
    (*run_of(side).mutable_cases(0)->mutable_metrics())["instructions"].set_exact(true);
  }
  EXPECT_EQ(diff().verdict(), v1::WORSE);
}

TEST_F(Diffing, RunsOfTheFirstReleaseCompareOnlyWhereNothingElseChanged) {
  add_times("x", 1e6, 2e6);
  (*run_of(0).mutable_cases(0)->mutable_parameters())["cores"] = "1";
  for (const auto& [conditions, cores, verdict] :
       {std::tuple{"output: TO_PIPE wrote_output: false", "1", v1::WORSE},
        {"output: TO_NULL", "1", v1::WORSE},
        {"output: TO_PIPE wrote_output: true", "1", v1::INCOMPARABLE},
        {"output: TO_NULL automatic_cores: true parallel: true", "4", v1::INCOMPARABLE}}) {
    *run_of(1).mutable_cases(0)->mutable_conditions() = from_text<v1::Conditions>(conditions);
    (*run_of(1).mutable_cases(0)->mutable_parameters())["cores"] = cores;
    EXPECT_EQ(diff().verdict(), verdict) << conditions;
  }
}

TEST_F(Diffing, TheRunsWarningsComeAlong) {
  add_times("x", 1e6, 2e6);
  add_warning(run_of(1), "disturbed-samples", "all were disturbed");
  EXPECT_EQ(diff().warnings(0).message(), "in b, all were disturbed");
}

TEST_F(Diffing, AParameterOfAnotherToolIsNoRegion) {
  add_times("x", 1e6, 2e6);
  for (const int side : {0, 1})
    (*run_of(side).mutable_cases(0)->mutable_parameters())["region"] = "eu";
  EXPECT_EQ(diff().verdict(), v1::WORSE);
}

TEST_F(Diffing, HyperfinesCommandsMatchByTheirParameters) {
  const auto add_seed = [&](int side, const std::string& name, const char* seed) {
    run_of(side).mutable_spec()->mutable_imported()->set_tool("hyperfine");
    (*add(side, name, {"wall-time", "ns", 10, v1::IMPORTED}).mutable_parameters())["seed"] = seed;
  };
  add_seed(0, "a [seed=1]", "1");
  add_seed(0, "a [seed=2]", "2");
  add_seed(0, "b", "1");
  add_seed(1, "a", "2");
  add_seed(1, "b", "2");
  const v1::Comparison result = diff();
  ASSERT_EQ(result.rows_size(), 2);
  EXPECT_EQ(result.rows(1).base_case(), "a [seed=2]");
  EXPECT_EQ(result.warnings(0).message(), "the sides of b differ in seed: 1, then 2");
}

TEST_F(Diffing, ANumberThatMayBeASizeGivesNoVerdict) {
  using Names = std::vector<std::string>;
  for (const auto& [names, first, second, verdict] :
       {std::tuple{Names{"Size"}, "-1024", "-4096", v1::INCOMPARABLE},
        {Names{"Sort/n", "Find/n"}, "-16", "-64", v1::INCOMPARABLE},
        {Names{"Sort", "Find"}, "-1024", "-4096", v1::INCOMPARABLE},
        {Names{"Sort", "Find"}, "-8", "-16", v1::WORSE}}) {
    for (const int side : {0, 1}) {
      run_of(side).mutable_spec()->mutable_imported()->set_tool("go");
      run_of(side).clear_cases();
      for (const std::string& name : names) {
        add(side, name + (side == 0 ? first : second),
            {"wall-time", "ns", 10.0 + 30 * side, v1::IMPORTED});
      }
    }
    EXPECT_EQ(diff().verdict(), verdict) << names.front() << first;
  }
}

TEST_F(Diffing, AmongManyRowsOnlyALargerChangeCounts) {
  add_times("gross", 1e6, 3e6, 4);
  add_times("near", 1e6, 1.3e6);
  EXPECT_EQ(diff().totals(0).worse(), 2);
  for (int row = 0; row < 100; ++row) add_times(std::to_string(row), 1e6, 1e6);
  EXPECT_EQ(diff().rows(0).verdict(), v1::WORSE);
  EXPECT_EQ(diff().rows(1).verdict(), v1::INCONCLUSIVE);
  EXPECT_NEAR(diff().rows(1).corrected_p(), 102 * diff().rows(1).p(), 1e-12);
}

TEST_F(Diffing, TheDefaultMetricIsOneThatBothSidesHave) {
  add(0, "x", {"task-clock", "ns", 10, v1::SOFTWARE});
  v1::Case& changed = add(1, "x", {"task-clock", "ns", 10, v1::SOFTWARE});
  (*changed.mutable_metrics())["wall-time"].set_median(10);
  changed.add_metric_order("wall-time");
  EXPECT_EQ(diff().metric(), "task-clock");
}

TEST_F(Diffing, DifferencesAreNamedAndFiguresKept) {
  add(0, "x", {"wall-time", "ns", 10, v1::SOFTWARE, v1::USER});
  add(1, "x", {"wall-time", "ns", 20, v1::SOFTWARE, v1::ALL});
  EXPECT_THAT(diff().rows(0).reason(), testing::HasSubstr("scope USER"));
  EXPECT_FALSE(diff().has_geomean());
  *run_of(1).mutable_cases(0)->mutable_metrics() = run_of(0).cases(0).metrics();
  run_of(1).mutable_host()->set_cpu_model("N");
  const Row row = diff().rows(0);
  EXPECT_EQ(row.verdict(), v1::INCOMPARABLE);
  EXPECT_EQ(row.reason(), "the CPUs differ: N against M");
  EXPECT_EQ(row.new_(), 10);
  EXPECT_EQ(diff("fail_above: 9").gate(), v1::Comparison::UNDECIDED);
}

TEST_F(Diffing, WorkThatWasOptimisedAwayIsInNoMean) {
  add_times("real", 10, 20);
  add_times("gone", 10, 0.009);
  add_times("zero", 0, 10);
  const v1::Comparison result = diff();
  EXPECT_NEAR(result.geomean(), 2, 1e-9);
  EXPECT_TRUE(result.rows(1).optimised_away() && result.rows(2).optimised_away());
  EXPECT_EQ(result.totals(0).better(), 0);
}

TEST_F(Diffing, ALostBenchmarkIsListedAndPassesNoGate) {
  add_times("both", 10, 10);
  add(1, "added", {"wall-time", "ns", 10, v1::SOFTWARE});
  EXPECT_EQ(diff("fail_above: 0.5").gate(), v1::Comparison::PASSED);
  add(0, "lost", {"wall-time", "ns", 10, v1::SOFTWARE});
  const v1::Comparison result = diff("fail_above: 0.5");
  EXPECT_EQ(result.gate(), v1::Comparison::UNDECIDED);
  ASSERT_EQ(result.unmatched_size(), 2);
  EXPECT_EQ(result.unmatched(0).name(), "lost");
  EXPECT_EQ(result.unmatched(0).side(), 1);
}

TEST_F(Diffing, ANewBenchmarkThatFailsPassesNoGateUnlessItWasSkipped) {
  add_times("both", 10, 10);
  v1::Case& added = add(1, "added", {});
  added.set_failure("skipped: no GPU");
  EXPECT_EQ(diff("fail_above: 0.5").gate(), v1::Comparison::PASSED);
  added.set_failure("failed");
  EXPECT_EQ(diff("fail_above: 0.5").gate(), v1::Comparison::UNDECIDED);
}

TEST_F(Diffing, AnotherConfigurationIsNoDriftButAValueForEachRunIsNoConfiguration) {
  add_times("x", 1e6, 1.1e6);
  (*run_of(0).mutable_cases(0)->mutable_parameters())["set.opt"] = "2";
  add_history(30, 0.005);
  for (int index = 0; index < 30; ++index) {
    v1::CaseSummary& run = *history_.mutable_summaries(index);
    (*run.mutable_parameters())["set.job"] = std::to_string(index % 29);
    (*run.mutable_parameters())["set.opt"] = index % 2 == 0 ? "2" : "0";
    if (index % 2 == 1) (*run.mutable_metrics())["wall-time"].set_median(3e6);
  }
  EXPECT_EQ(diff().verdict(), v1::WORSE);
  EXPECT_EQ(diff().rows(0).drift_runs(), 15);
}

TEST_F(Diffing, HiddenRowsStillCount) {
  add_times("small", 100, 101);
  add_times("large", 100, 200);
  const v1::Comparison result = diff("", 0.02);
  EXPECT_EQ(result.rows_size(), 1);
  EXPECT_EQ(result.totals(0).hidden(), 1);
  EXPECT_EQ(result.geomean(), diff().geomean());
}

TEST_F(Diffing, GosSuffixIsDroppedOnlyIfAllNamesShareIt) {
  for (const int side : {0, 1}) run_of(side).mutable_spec()->mutable_imported()->set_tool("go");
  const Figure time{"wall-time", "ns", 10, v1::IMPORTED};
  for (const char* name : {"Sort/size-8", "Sort/size-64", "Only/size-1"}) add(0, name, time);
  for (const char* name : {"Sort/size-8-8", "Sort/size-64-8", "Only/size-2-8"}) add(1, name, time);
  const v1::Comparison result = diff();
  ASSERT_EQ(result.rows_size(), 2);
  for (const Row& row : result.rows()) EXPECT_EQ(row.base_case() + "-8", row.new_case());
  EXPECT_EQ(result.warnings(0).code(), "suffix-ignored");
}

}  // namespace
}  // namespace counters::analysis
