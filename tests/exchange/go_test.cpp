#include "reading.hpp"

namespace counters::exchange {
namespace {

TEST(GoFormat, KeepsEverySampleOfEveryUnit) {
  const v1::Run run = run_in(fixture("go.txt"));
  EXPECT_EQ(run.state(), v1::DONE);
  EXPECT_EQ(run.spec().imported().tool(), "go");
  EXPECT_EQ(run.host().cpu_model(), "AMD EPYC");
  EXPECT_EQ(run.host().architecture(), "x86_64");
  EXPECT_EQ(run.host().name(), "");
  const v1::Case copy = case_named(run, "Copy/size=64-2");
  EXPECT_EQ(copy.key(), "example.com/fixture/codec.Copy/size=64-2");
  EXPECT_EQ(parameter_of(copy, "goos"), "linux");
  EXPECT_THAT(copy.metric_order(),
              ElementsAre("wall-time", "throughput", "frames/op", "B/op", "allocs/op"));
  EXPECT_THAT(kept_values(copy, kWallTime), ElementsAre(103.4, 72.64, 63.82));
  EXPECT_EQ(copy.samples(2).round(), 2);
  EXPECT_EQ(copy.samples(2).calls(), 100);
  EXPECT_EQ(metric_of(copy, kWallTime).median(), 72.64);
  EXPECT_EQ(metric_of(copy, kWallTime).source(), v1::IMPORTED);
  EXPECT_TRUE(metric_of(copy, kWallTime).has_low());
  EXPECT_DOUBLE_EQ(metric_of(copy, kThroughput).median(), 881.06e6);
  EXPECT_TRUE(metric_of(copy, kThroughput).higher_is_better());
  EXPECT_EQ(metric_of(copy, "B/op").unit(), "bytes");
}

TEST(GoFormat, FindsNumbersAfterABenchmarksOwnOutput) {
  const v1::Run run = run_in(fixture("go.txt"));
  EXPECT_THAT(kept_values(case_named(run, "Chatty-2"), kWallTime),
              ElementsAre(412.4, 784.5, 325.1));
  EXPECT_THAT(kept_values(case_named(run, "UnfinishedLine-2"), kWallTime),
              ElementsAre(272.3, 414.9, 272.1));
  const v1::Run counting = run_in(
      "BenchmarkA \t100\nseed: 1\n     100\t 5 ns/op\nBenchmarkA \t100\nseed: 2\n     100\t 6 "
      "ns/op\n");
  EXPECT_THAT(kept_values(counting.cases(0), kWallTime), ElementsAre(5, 6));
}

TEST(GoFormat, FailuresHaveTheirReasonAndNoFigures) {
  const v1::Run run = run_in(fixture("go.txt"));
  EXPECT_EQ(case_named(run, "Fails-2").failure(), "failed: codec_test.go:34: no such table");
  EXPECT_EQ(case_named(run, "FailsLater-2").failure(), "failed: codec_test.go:38: out of handles");
  const v1::Case flaky =
      run_in("BenchmarkA-2 1 5 ns/op\nBenchmarkA-2 \t--- FAIL: BenchmarkA\n").cases(0);
  EXPECT_EQ(flaky.failure(), "failed");
  EXPECT_THAT(flaky.metrics(), IsEmpty());
  EXPECT_THAT(flaky.samples(), IsEmpty());
  EXPECT_EQ(run_in("BenchmarkA \t       0\t 0 ns/op\n").cases(0).failure(),
            "skipped before it was timed");
}

TEST(GoFormat, ReadsVerboseOutputOfSeveralCpuCounts) {
  const v1::Run run = run_in(fixture("go-verbose.txt"));
  EXPECT_EQ(run.cases_size(), 16);
  EXPECT_THAT(kept_values(case_named(run, "Empty"), kWallTime), ElementsAre(2.6));
  EXPECT_THAT(kept_values(case_named(run, "Empty-2"), kWallTime), ElementsAre(1.8));
  EXPECT_THAT(kept_values(case_named(run, "UnfinishedLine"), kWallTime), ElementsAre(213.4));
  EXPECT_EQ(case_named(run, "Fails").failure(), "failed: codec_test.go:34: no such table");
  EXPECT_EQ(case_named(run, "Skips").failure(), "skipped: codec_test.go:42: needs a GPU");
}

TEST(GoFormat, AFailureTakesTheSuffixThatResultsSurelyShare) {
  for (const auto& [results, failed] :
       {std::pair{"BenchmarkA-8 1 5 ns/op\n", "F-8"},
        {"BenchmarkA/n-1-8 1 5 ns/op\nBenchmarkA/n-2-8 1 5 ns/op\n", "F-8"},
        {"BenchmarkA/n-8 1 5 ns/op\n", "F"},
        {"BenchmarkA-2 1 5 ns/op\nBenchmarkA-4 1 5 ns/op\n", "F"}}) {
    EXPECT_EQ(names_in(run_in(std::string(results) + "--- FAIL: BenchmarkF\n")).back(), failed);
  }
}

TEST(GoFormat, ANameInTwoPackagesGetsThePackage) {
  const v1::Run run = run_in(fixture("go-packages.txt"));
  EXPECT_THAT(names_in(run), ElementsAre("example.com/fixture/codec.Empty-2",
                                         "example.com/fixture/queue.Empty-2", "Panics-2"));
  EXPECT_EQ(run.cases(2).failure(), "failed: panic: queue is full");
}

TEST(GoFormat, BlamesACrashOnTheBenchmarkThatRan) {
  EXPECT_EQ(run_in("BenchmarkA-2 \tsignal: killed\nFAIL\tp\t1s\n").cases(0).failure(),
            "failed: signal: killed");
  EXPECT_EQ(run_in("BenchmarkA-2 \tbye\nexit status 3\n").cases(0).failure(),
            "failed: exit status 3");
  EXPECT_EQ(run_in("BenchmarkA\nexit status 3\n").cases(0).failure(), "failed: exit status 3");
  for (const char* raced : {"BenchmarkA \t       0\t NaN ns/op\nBenchmarkA \tpanic: no\n",
                            "BenchmarkA \tpanic: no\n       0\t NaN ns/op\n"}) {
    EXPECT_EQ(run_in(raced).cases(0).failure(), "failed: panic: no");
  }
  const v1::Case first = run_in(
                             "panic: no\n\ngoroutine 1 [running]:\np.BenchmarkB(0x1)\n"
                             "exit status 2\nFAIL\tp\t1s\n")
                             .cases(0);
  EXPECT_EQ(first.key(), "p.B");
  EXPECT_EQ(first.failure(), "failed: panic: no");
}

TEST(GoFormat, AFailureBeforeTheHeaderBelongsToItsPackage) {
  const v1::Run run = run_in("--- FAIL: BenchmarkA\ngoos: linux\npkg: p\nBenchmarkB 1 5 ns/op\n");
  EXPECT_EQ(run.cases(0).key(), "p.A");
}

TEST(GoFormat, ReadsTestEvents) {
  const v1::Run run = run_in(fixture("go-events.json"));
  EXPECT_THAT(names_in(run), ElementsAre("Copy/size=64-2", "Copy/size=4096-2", "Fails-2"));
  EXPECT_THAT(kept_values(run.cases(0), kWallTime), ElementsAre(149.5, 52.8));
  EXPECT_EQ(run.submitted().seconds(), 1798722100);
  const v1::Run split = run_in(R"({"Action":"output","Output":"BenchmarkA \t"}
{"Action":"output","Output":"     100\t 5 ns/op\n"})");
  EXPECT_THAT(kept_values(split.cases(0), kWallTime), ElementsAre(5));
}

TEST(GoFormat, KeepsATinyTimeAndInventsNone) {
  const v1::Run run = run_in(fixture("gccgo.txt"));
  EXPECT_THAT(kept_values(case_named(run, "Empty"), kWallTime), ElementsAre(3e-7, 2e-7));
  const v1::Metric untimed = metric_of(case_named(run, "Untimed"), kWallTime);
  EXPECT_EQ(untimed.source(), v1::UNAVAILABLE);
  EXPECT_FALSE(untimed.has_median());
  EXPECT_THAT(untimed.reason(), HasSubstr("no time"));
  EXPECT_THAT(kept_values(run_in("BenchmarkA 1 0.0000000 ns/op\n").cases(0), kWallTime),
              ElementsAre(0));
}

TEST(GoFormat, PoolsConcatenatedRunsOfOneConfiguration) {
  for (const char* name : {"go.txt", "go-verbose.txt"}) {
    const int once = case_named(run_in(fixture(name)), "Empty-2").samples_size();
    EXPECT_EQ(case_named(run_in(fixture(name) + fixture(name)), "Empty-2").samples_size(),
              2 * once);
  }
}

TEST(GoFormat, ALogLineBetweenResultsIsNoConfiguration) {
  const v1::Run run = run_in(
      "goos: linux\nBenchmarkA 1 1 ns/op\nseed: 1\nwarning: x\nBenchmarkA 1 2 ns/op\nseed: 2\n"
      "BenchmarkA 1 3 ns/op\n");
  EXPECT_THAT(kept_values(run.cases(0), kWallTime), ElementsAre(1, 2, 3));
}

TEST(GoFormat, AChangedConfigurationIsAnotherRun) {
  const std::vector<v1::Run> runs = runs_in(
      "side: a\nBenchmarkA 1 1 size\nside: b\nBenchmarkA 1 2 size\nside: a\nBenchmarkA 1 3 size\n"
      "BenchmarkB 1 4 size\nUnit size assume=exact better=higher\n");
  ASSERT_EQ(runs.size(), 2);
  EXPECT_THAT(names_in(runs[0]), ElementsAre("A", "B"));
  EXPECT_THAT(kept_values(runs[0].cases(0), "size"), ElementsAre(1, 3));
  EXPECT_THAT(kept_values(runs[1].cases(0), "size"), ElementsAre(2));
  EXPECT_EQ(parameter_of(runs[1].cases(0), "side"), "b");
  EXPECT_TRUE(metric_of(runs[0].cases(0), "size").exact());
  EXPECT_TRUE(metric_of(runs[1].cases(0), "size").higher_is_better());
  EXPECT_EQ(runs_in("cpu: x\nBenchmarkA 1 1 ns/op\ncpu: y\nBenchmarkB 1 1 ns/op\n").size(), 2);
  const std::string verbose = "goos: linux\nBenchmarkA\nBenchmarkA 1 1 ns/op\n";
  EXPECT_EQ(runs_in("side: a\n" + verbose + "side: b\n" + verbose).size(), 2);
}

TEST(GoFormat, ConvertsUnitsAndSaturatesIterations) {
  const v1::Case read =
      run_in("BenchmarkA 99999999999 2e-6 sec/op NaN hits/op +Inf MB/s 7 ms/op -1 gain 3 rows/s\n")
          .cases(0);
  EXPECT_EQ(read.samples(0).calls(), 4294967295);
  EXPECT_DOUBLE_EQ(metric_of(read, kWallTime).median(), 2000);
  EXPECT_EQ(metric_of(read, "hits/op").source(), v1::UNAVAILABLE);
  EXPECT_EQ(metric_of(read, kThroughput).source(), v1::UNAVAILABLE);
  EXPECT_EQ(metric_of(read, "ms/op").median(), 7);
  EXPECT_EQ(metric_of(read, "gain").median(), -1);
  EXPECT_TRUE(metric_of(read, "rows/s").higher_is_better());
}

TEST(GoFormat, PassesOverLogLines) {
  const v1::Run run = run_in(
      "Benchmarking now\nBenchmark 1: go\nBenchmarkA is next\nBenchmarkA 3 workers\n{\"level\":\n"
      "# BenchmarkA 1 9 ns/op\n    a_test.go:3: BenchmarkA\t1\t9 ns/op\nBenchmarkA 1 5 ns/op\n");
  EXPECT_THAT(names_in(run), ElementsAre("A"));
  EXPECT_THAT(kept_values(run.cases(0), kWallTime), ElementsAre(5));
}

TEST(GoFormat, ADamagedResultNamesItsLine) {
  for (const char* line : {"BenchmarkB 100 12x3 ns/op\n",
                           "BenchmarkB \t     100\t 1,234 ns/op\n",
                           "BenchmarkB 100 12\n",
                           "BenchmarkB \t    1x00\t 5 ns/op\n",
                           "BenchmarkB \t     100\t 12\nBenchmarkC 1 1 ns/op\n",
                           "BenchmarkB \t     100",
                           "BenchmarkB \t    1\n",
                           "BenchmarkA \t     100\n",
                           "BenchmarkB \t",
                           "BenchmarkB",
                           "BenchmarkB 100 5 ns/o",
                           "BenchmarkB 100 -5 ns/op\n",
                           "BenchmarkB 100 NaN ns/op\n",
                           "BenchmarkB 1 1e999 ns/op\n",
                           "BenchmarkB 0 5 ns/op\n",
                           "BenchmarkB 1 5 ns/op 6 ns/op\n",
                           "BenchmarkB 1 5 ns/op 6\n",
                           "BenchmarkB 1 5ns/op\n",
                           "     100\t 5 ns/op\n",
                           "Unit x better=more\n"}) {
    EXPECT_THAT(refusal_for(std::string("BenchmarkA 1 5 ns/op\n") + line), StartsWith("2: "))
        << line;
  }
}

}  // namespace
}  // namespace counters::exchange
