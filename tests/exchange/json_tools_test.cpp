#include "proto/foreign_runs.hpp"
#include "reading.hpp"

namespace counters::exchange {
namespace {

std::string google_rows(const std::string& rows) { return "{\"benchmarks\": [\n" + rows + "\n]}"; }

constexpr char kGoogleRow[] =
    R"({"name": "A", "iterations": 1, "real_time": 2, "cpu_time": 3, "time_unit": "ms"})";

TEST(GoogleBenchmark, RepetitionsAreSamplesAndAggregatesAreNot) {
  const v1::Run run = run_in(fixture("google.json"));
  EXPECT_THAT(names_in(run), ElementsAre("Fill/64", "Fill/4096", "Ratio", "Fails"));
  const v1::Case& fill = run.cases(0);
  EXPECT_THAT(kept_values(fill, kWallTime),
              ElementsAre(DoubleEq(32.642343096077123), DoubleEq(33.483849345020023),
                          DoubleEq(33.070651495782463)));
  EXPECT_THAT(fill.metric_order(),
              ElementsAre("wall-time", "cpu-time", "throughput", "depth", "items_per_second"));
  EXPECT_DOUBLE_EQ(metric_of(fill, "cpu-time").median(), 32.662952779438141);
  EXPECT_EQ(metric_of(fill, kThroughput).median(), 1.9594064392209218e+09);
  EXPECT_TRUE(metric_of(fill, "items_per_second").higher_is_better());
  EXPECT_EQ(fill.samples(0).calls(), 41825);
  EXPECT_EQ(parameter_of(fill, "label"), "ones");
}

TEST(GoogleBenchmark, TakesTheHostAndDateFromTheFile) {
  const v1::Run run = run_in(fixture("google.json"));
  EXPECT_EQ(run.submitted().seconds(), 1798722102);
  EXPECT_EQ(run.host().name(), "builder");
  EXPECT_EQ(run.host().cpus(), 2);
  ASSERT_EQ(run.host().caches_size(), 3);
  EXPECT_EQ(run.host().caches(1).bytes(), 524288);
  EXPECT_FALSE(run.host().has_cpu_model());
}

TEST(GoogleBenchmark, ACounterThatIsNotANumberIsAbsent) {
  const v1::Case ratio = case_named(run_in(fixture("google.json")), "Ratio");
  EXPECT_EQ(metric_of(ratio, "hit_rate").source(), v1::UNAVAILABLE);
  EXPECT_FALSE(metric_of(ratio, "hit_rate").has_median());
  EXPECT_THAT(kept_values(ratio, "misses"), ElementsAre(0, 0, 0));
  for (const char* spelling : {"-Infinity", "inf", "-nan"}) {
    const v1::Run run = run_in(replaced(fixture("google.json"), "NaN", spelling));
    EXPECT_FALSE(metric_of(case_named(run, "Ratio"), "hit_rate").has_median());
  }
}

TEST(GoogleBenchmark, FailedAndSkippedHaveNoFigures) {
  const v1::Case failed = case_named(run_in(fixture("google.json")), "Fails");
  EXPECT_EQ(failed.failure(), "failed: no such device");
  EXPECT_THAT(failed.metrics(), IsEmpty());
  const v1::Run run =
      run_in(google_rows(R"({"name": "A", "skipped": true, "skip_message": "no"})"));
  EXPECT_EQ(run.cases(0).failure(), "skipped: no");
}

TEST(GoogleBenchmark, AggregatesAloneGiveAMedianWithoutSamples) {
  const v1::Run run = run_in(fixture("google-aggregates.json"));
  EXPECT_THAT(names_in(run), ElementsAre("Fill/64", "Fill/4096"));
  EXPECT_THAT(run.cases(0).samples(), IsEmpty());
  const v1::Metric& time = metric_of(run.cases(0), kWallTime);
  EXPECT_DOUBLE_EQ(time.median(), 0.03271825478339555 * 1000);
  EXPECT_EQ(time.samples(), 1);
  EXPECT_FALSE(time.has_low());
  EXPECT_THAT(time.note(), HasSubstr("only the median"));
}

TEST(GoogleBenchmark, OldFilesMarkAggregatesByName) {
  std::string rows = kGoogleRow;
  for (const char* name : {"\"A_mean\"", "\"A_stddev\"", "\"running_mean\""}) {
    rows += "," + replaced(kGoogleRow, "\"A\"", name);
  }
  const v1::Run run = run_in(google_rows(rows));
  EXPECT_THAT(names_in(run), ElementsAre("A", "running_mean"));
  EXPECT_THAT(kept_values(run.cases(0), kWallTime), ElementsAre(2e6));
}

TEST(GoogleBenchmark, TwoBenchmarksOfOneNameStayApart) {
  const std::string second = replaced(kGoogleRow, "{", "{\"family_index\": 1, ");
  EXPECT_THAT(names_in(run_in(google_rows(kGoogleRow + ("," + second)))),
              ElementsAre("A", "A (2)"));
}

TEST(GoogleBenchmark, PassesOverLogLinesAroundAndBetweenRows) {
  const std::string text = fixture("google.json");
  const std::string noisy =
      "[INFO] Running ./a\n{\"level\": 1}\n" +
      replaced(text, "\n    },\n", "\n    }loaded \"3 rows\n[INFO] {a}\n,\n") + "done\n";
  EXPECT_EQ(run_in(noisy).id(), run_in(text).id());
  EXPECT_EQ(runs_in(text + fixture("google-aggregates.json")).size(), 2);
}

TEST(GoogleBenchmark, ATimeOfZeroBesideCpuTimeIsNoTime) {
  const std::string unset = replaced(kGoogleRow, "\"real_time\": 2", "\"real_time\": 0");
  const std::string median = replaced(unset, "\"A\"", R"("A_median", "run_type": "aggregate")");
  for (const std::string& row : {unset, median}) {
    const v1::Case read = run_in(google_rows(row)).cases(0);
    EXPECT_FALSE(metric_of(read, kWallTime).has_median());
    EXPECT_THAT(metric_of(read, kWallTime).reason(), HasSubstr("SetIterationTime"));
    EXPECT_EQ(metric_of(read, "cpu-time").median(), 3e6);
  }
  const v1::Case empty = run_in(google_rows(replaced(unset, ": 3", ": 0"))).cases(0);
  EXPECT_THAT(metric_of(empty, kWallTime).note(), HasSubstr("optimised away"));
}

TEST(GoogleBenchmark, AWrongFieldNamesItsLine) {
  const auto with = [](const std::string& from, const std::string& to) {
    return refusal_for(google_rows(replaced(kGoogleRow, from, to)));
  };
  for (const char* time : {"\n-2", "\nNaN", "\n\"2\"", "\nnull", "\n[2]", "\n1e308"}) {
    EXPECT_THAT(with("2", time), StartsWith("3: \"real_time\" must be")) << time;
  }
  EXPECT_EQ(with("real_time", "time"), "2: the object that starts here has no \"real_time\"");
  EXPECT_THAT(with("ms", "weeks"), StartsWith("2: \"time_unit\" must be"));
  EXPECT_THAT(with("\"A\"", "\"\""), StartsWith("2: a benchmark has no name"));
  EXPECT_THAT(with(": 3,", ": 3,,"), StartsWith("2: this is not JSON"));
  EXPECT_THAT(refusal_for(std::string("log\n{\"benchmarks\": [\n") + kGoogleRow + "\n"),
              StartsWith("3: the JSON is cut short"));
}

TEST(Hyperfine, EachResultIsACaseWithItsTimes) {
  const v1::Run run = run_in(fixture("hyperfine.json"));
  EXPECT_THAT(names_in(run), ElementsAre("sleep 0.001", "false [delay=0.001]", "sleep 0.002",
                                         "false [delay=0.002]"));
  EXPECT_EQ(run.cases(3).key(), "false [delay=0.002]");
  const v1::Run twice = run_in(R"({"results": [{"command": "a", "times": [1]},
                                               {"command": "a", "times": [1]}]})");
  EXPECT_THAT(names_in(twice), ElementsAre("a", "a (2)"));
  const v1::Case& sleep = run.cases(0);
  EXPECT_EQ(parameter_of(sleep, "delay"), "0.001");
  EXPECT_THAT(kept_values(sleep, kWallTime),
              ElementsAre(DoubleEq(3476019), DoubleEq(2628262), DoubleEq(2547511)));
  const v1::Metric& user = metric_of(sleep, kUserTime);
  EXPECT_NEAR(user.median(), 1474333.33, 0.01);
  EXPECT_EQ(user.samples(), 1);
  EXPECT_THAT(user.note(), HasSubstr("mean"));
  EXPECT_THAT(kept_values(sleep, kUserTime), IsEmpty());
  EXPECT_EQ(run.cases(1).failure(), "failed with status 1 in 3 of 3 executions");
  EXPECT_THAT(run.cases(1).metrics(), IsEmpty());
}

TEST(Hyperfine, ReadsMemoryAndSignals) {
  const v1::Run run = run_in(R"({"results": [
      {"command": "a", "stddev": null, "times": [1, 2], "memory_usage_byte": [10, 30]},
      {"command": "b", "times": [1, 2], "exit_codes": [0, null]}]})");
  EXPECT_EQ(metric_of(run.cases(0), kMaxRss).median(), 20);
  EXPECT_EQ(run.cases(1).failure(), "failed with a signal in 1 of 2 executions");
}

TEST(Hyperfine, MemoryIsAnUpperBound) {
  const v1::Run run =
      run_in(R"({"results": [{"command": "a", "times": [1, 2], "memory_usage_byte": [10, 30]}]})");
  EXPECT_TRUE(metric_of(run.cases(0), kMaxRss).upper_bound());
  EXPECT_THAT(metric_of(run.cases(0), kMaxRss).note(), HasSubstr("so far"));
  EXPECT_FALSE(metric_of(run.cases(0), kWallTime).has_upper_bound());
}

TEST(Hyperfine, AMedianOfZeroIsNoTime) {
  const v1::Run run = run_in(R"({"results": [{"command": "mostly", "times": [0, 1e-5, 0]},
                                             {"command": "once", "times": [0, 1, 2]}]})");
  EXPECT_FALSE(metric_of(run.cases(0), kWallTime).has_median());
  EXPECT_THAT(metric_of(run.cases(0), kWallTime).reason(), HasSubstr("--shell=none"));
  EXPECT_THAT(kept_values(run.cases(1), kWallTime), ElementsAre(0, 1e9, 2e9));
}

TEST(Hyperfine, NamesBecomeTextOfLimitedLength) {
  const std::string command = "\xff\\n\\u001b" + std::string(2000, 'x');
  const v1::Case read =
      run_in("{\"results\": [{\"command\": \"" + command + "\", \"times\": [1]}]}").cases(0);
  EXPECT_THAT(read.name(), StartsWith("\\xff\\x0a\\x1bxxx"));
  EXPECT_LE(read.name().size(), kLongestCaseName);
  EXPECT_EQ(read.key().size(), 2012);
}

TEST(Hyperfine, AWrongFieldNamesItsLine) {
  for (const char* rest : {"\"times\": [1,\n-1]", "\n\"times\": []", "\n\"times\": 1",
                           "\"times\": [1],\n\"exit_codes\": [0, 0]"}) {
    EXPECT_THAT(refusal_for(fmt::format("{{\"results\": [{{\"command\": \"a\", {}}}]}}", rest)),
                StartsWith("2: "))
        << rest;
  }
}

}  // namespace
}  // namespace counters::exchange
