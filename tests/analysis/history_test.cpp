#include "analysis/history/history.hpp"

#include <gmock/gmock.h>

#include "analysis/evidence/recorder.hpp"
#include "proto/runs.hpp"
#include "tests/support/scratch.hpp"

namespace counters::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CaseHistory : public testing::Test {
 protected:
  using Runs = std::vector<v1::CaseSummary*>;

  /// A run one day after the last. It has failed, unless it is given metrics.
  v1::CaseSummary& add_run() {
    v1::CaseSummary& run = *summaries_.add_summaries();
    run.set_run(fmt::format("{:032x}", summaries_.summaries_size()));
    run.mutable_submitted()->set_seconds(1'767'225'600 + 86'400 * summaries_.summaries_size());
    run.set_host("bench1");
    run.set_cpu_model("AMD EPYC 7763");
    run.mutable_conditions()->set_output(v1::TO_PIPE);
    return run;
  }

  /// Runs whose medians are in turn at `level`, 0.02% above it and 0.02% below it.
  Runs add_runs(int count, double level, const Figure& kind = kTimeKind) {
    Runs runs;
    for (int index = 0; index < count; ++index) {
      const double value = level * std::array{1.0, 1.0002, 0.9998}[index % 3];
      runs.push_back(&add_run());
      (*runs.back()->mutable_metrics())[kind.name] =
          make_metric(kind, {value * 0.999, value, value * 1.001});
    }
    return runs;
  }

  static void set_compiler(const Runs& runs, const std::string& compiler) {
    for (v1::CaseSummary* run : runs) (*run->mutable_parameters())["set.cc"] = compiler;
  }

  v1::History history(const HistoryOptions& options = {}) const {
    return make_history(summaries_, options);
  }

  std::vector<int> series_lengths(const HistoryOptions& options = {}) const {
    const v1::History made = history(options);
    std::vector<int> lengths;
    for (const v1::History::Series& each : made.series()) lengths.push_back(each.points_size());
    return lengths;
  }

  std::vector<v1::Verdict> verdicts(const HistoryOptions& options = {}) const {
    const v1::History made = history(options);
    std::vector<v1::Verdict> found;
    for (const v1::History::Series& series : made.series()) {
      for (const v1::History::Change& change : series.changes()) found.push_back(change.verdict());
    }
    return found;
  }

  static inline const Figure kTimeKind{.name = "wall-time", .unit = "ns", .source = v1::SOFTWARE};
  static inline const Figure kInstructionsKind{.name = "instructions", .source = v1::HARDWARE};
  v1::CaseSummaries summaries_;
};

TEST_F(CaseHistory, AMoveToAnotherCompilerIsAChangeWithinOneSeries) {
  set_compiler(add_runs(9, 100e6), "gcc");
  set_compiler(add_runs(6, 120e6), "clang");
  ASSERT_THAT(series_lengths(), ElementsAre(15));
  ASSERT_THAT(verdicts(), ElementsAre(v1::WORSE));
  const v1::History::Change change = history().series(0).changes(0);
  EXPECT_EQ(change.index(), 9U);
  EXPECT_DOUBLE_EQ(change.before(), 100e6);
  EXPECT_DOUBLE_EQ(change.after(), 120e6);
  EXPECT_DOUBLE_EQ(change.ratio(), 1.2);
  EXPECT_THAT(change.differences(), ElementsAre(testing::ContainsRegex("gcc.*clang")));
}

TEST_F(CaseHistory, CompilersThatAlternateGetASeriesEach) {
  for (int night = 0; night < 4; ++night) {
    set_compiler(add_runs(1, 100e6), "gcc");
    set_compiler(add_runs(1, 120e6), "clang");
  }
  ASSERT_THAT(series_lengths(), ElementsAre(4, 4));
  EXPECT_EQ(history().series(1).parameters().at("set.cc"), "clang");
  EXPECT_THAT(verdicts(), IsEmpty());
}

TEST_F(CaseHistory, HalfAPercentIsAChangeInTimeOnlyWithASmallerMargin) {
  add_runs(9, 100e6);
  add_runs(9, 99.5e6);
  EXPECT_THAT(verdicts(), IsEmpty());
  EXPECT_THAT(verdicts({.margin = 0.002}), ElementsAre(v1::BETTER));
}

TEST_F(CaseHistory, HalfAPercentIsAChangeInInstructions) {
  add_runs(9, 1000e6, kInstructionsKind);
  add_runs(9, 1005e6, kInstructionsKind);
  EXPECT_THAT(verdicts({.metric = "instructions"}), ElementsAre(v1::WORSE));
}

TEST_F(CaseHistory, ARiseIsBetterForAMetricNamedAsHigher) {
  const Figure score{.name = "score", .source = v1::IMPORTED};
  add_runs(9, 500, score);
  add_runs(9, 600, score);
  EXPECT_THAT(verdicts({.metric = "score"}), ElementsAre(v1::WORSE));
  EXPECT_THAT(verdicts({.metric = "score", .higher = {"score"}}), ElementsAre(v1::BETTER));
}

TEST_F(CaseHistory, TheLatestRunOnlyStandsApartUntilAnotherConfirmsIt) {
  add_runs(12, 100e6);
  add_runs(1, 200e6);
  EXPECT_THAT(verdicts(), IsEmpty());
  EXPECT_TRUE(history().series(0).latest_stands_apart());
  add_runs(1, 200e6);
  EXPECT_THAT(verdicts(), ElementsAre(v1::WORSE));
  EXPECT_FALSE(history().series(0).latest_stands_apart());
}

TEST_F(CaseHistory, MergingHostsJoinsOnlyThoseOfOneCpuModel) {
  const Runs runs = add_runs(4, 100e6);
  runs[2]->set_host("bench2");
  runs[3]->set_host("bench3");
  runs[3]->set_cpu_model("Intel Xeon Platinum 8370C");
  EXPECT_THAT(series_lengths(), ElementsAre(2, 1, 1));
  EXPECT_THAT(series_lengths({.merges_hosts = true}), ElementsAre(3, 1));
}

TEST_F(CaseHistory, AnotherScopeStartsASeriesButMultiplexingDoesNot) {
  add_runs(2, 1e9, kInstructionsKind);
  add_runs(1, 1e9, {.name = "instructions", .source = v1::SCALED});
  add_runs(2, 0.8e9, {.name = "instructions", .source = v1::HARDWARE, .scope = v1::USER});
  ASSERT_THAT(series_lengths({.metric = "instructions"}), ElementsAre(3, 2));
  EXPECT_EQ(history({.metric = "instructions"}).series(0).source(), v1::SCALED);
}

TEST_F(CaseHistory, AnotherExitStatusOrPlaceOfOutputStartsASeries) {
  const Runs runs = add_runs(5, 100e6);
  runs[3]->add_exit_statuses(1);
  runs[4]->mutable_conditions()->set_output(v1::TO_NULL);
  EXPECT_THAT(series_lengths(), ElementsAre(3, 1, 1));
}

TEST_F(CaseHistory, RunsFollowTheirCommitsOnlyIfAllHaveOne) {
  const auto commit = [](v1::CaseSummary* run, char digit, std::int64_t seconds) {
    run->mutable_revision()->set_commit(std::string(40, digit));
    run->mutable_revision()->mutable_committed()->set_seconds(seconds);
  };
  commit(add_runs(1, 100e6)[0], 'b', 1'760'000'000);
  commit(add_runs(1, 90e6)[0], 'a', 1'750'000'000);
  EXPECT_DOUBLE_EQ(history().series(0).points(0).median(), 90e6);
  add_runs(1, 110e6);
  EXPECT_DOUBLE_EQ(history().series(0).points(0).median(), 100e6);
}

TEST_F(CaseHistory, FailedRunsAreLeftOutAndListed) {
  add_runs(2, 100e6);
  const std::string failed = add_run().run();
  EXPECT_TRUE(history().latest_is_left_out());
  add_runs(1, 100e6);
  EXPECT_FALSE(history().latest_is_left_out());
  EXPECT_THAT(history().left_out(), ElementsAre(failed));
  EXPECT_THAT(series_lengths(), ElementsAre(3));
}

TEST_F(CaseHistory, AMetricThatNoRunHasIsRefusedWithThoseThatExist) {
  add_runs(2, 100e6);
  EXPECT_THAT(refusal_of([&] { history({.metric = "cycles"}); }), HasSubstr("wall-time"));
}

TEST_F(CaseHistory, UpperBoundsGetAWarningAndNoChange) {
  const Figure memory{
      .name = "max-rss", .unit = "bytes", .source = v1::SOFTWARE, .is_upper_bound = true};
  add_runs(9, 1e6, memory);
  add_runs(9, 2e6, memory);
  const v1::History made = history({.metric = "max-rss"});
  EXPECT_THAT(made.series(0).changes(), IsEmpty());
  ASSERT_EQ(made.warnings_size(), 1);
  EXPECT_EQ(made.warnings(0).code(), "upper-bounds");
}

TEST_F(CaseHistory, WarnsOnceForEachCodeAndOfRunsBeyondTheLimit) {
  for (v1::CaseSummary* run : add_runs(3, 100e6))
    add_warning(*run, "clock-moved", "the clock speed varied by 5%");
  summaries_.set_has_older(true);
  const v1::History made = history();
  ASSERT_EQ(made.warnings_size(), 2);
  EXPECT_EQ(made.warnings(0).code(), "clock-moved");
  EXPECT_EQ(made.warnings(1).code(), "older-runs");
}

}  // namespace
}  // namespace counters::analysis
