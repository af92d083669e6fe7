// The Google Benchmark adapter, run by Google Benchmark itself.
#include "counters/benchmark.hpp"

#include "expectations.hpp"
#include "real_work.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

using CounterValues = std::map<std::string, double>;

class CollectingReporter : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context&) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const auto& [name, counter] : runs.at(0).counters) values[name] = counter.value;
  }
  CounterValues values;
};

/// The counters that `body` reports over 10 iterations on each thread.
CounterValues run_benchmark(void (*body)(benchmark::State&), int threads = 1) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): Google Benchmark owns it.
  benchmark::RegisterBenchmark("body", body)->Iterations(10)->Threads(threads);
  CollectingReporter reporter;
  benchmark::RunSpecifiedBenchmarks(&reporter, "body");
  benchmark::ClearRegisteredBenchmarks();
  return reporter.values;
}

void loop_on(benchmark::State& state, const FakeMachine& machine, std::string_view events,
             Flags flags = Flags::kNone) {
  FakeKernel kernel(machine);
  CountedLoop loop(state, kernel.open_group(events, flags));
  kernel.run(7ms);
  for (auto _ : loop) kernel.run(1ms);
}

TEST(BenchmarkAdapter, AddsCountersPerIterationAndIpcOnAnyNumberOfThreads) {
  const auto body = [](benchmark::State& state) { loop_on(state, {}, "cycles,instructions"); };
  const CounterValues expected = {{"cycles", 3e6}, {"instructions", 6e6}, {"IPC", 2}};
  EXPECT_EQ(run_benchmark(body), expected);
  EXPECT_EQ(run_benchmark(body, 3), expected);
}

TEST(BenchmarkAdapter, MarksScaledAndEstimatedCountersAndLeavesMissingOnesOut) {
  const CounterValues scaled = run_benchmark([](benchmark::State& state) {
    loop_on(state, {.pmus = {{.counters = 1}}}, "cycles,instructions");
  });
  EXPECT_EQ(
      scaled,
      (CounterValues{{"cycles(scaled)", 3e6}, {"instructions(scaled)", 6e6}, {"IPC(scaled)", 2}}));
  const CounterValues estimated = run_benchmark([](benchmark::State& state) {
    loop_on(state, {.pmus = {}}, "cycles,instructions", Flags::kEstimateCycles);
  });
  EXPECT_EQ(estimated.size(), 1U);
  EXPECT_GT(estimated.at("cycles(estimated)"), 0);
}

TEST(BenchmarkAdapter, ShowsThreadsThatLostTheirCount) {
  const auto body = [](benchmark::State& state) {
    loop_on(state, {.held_counters = state.thread_index() == 0 ? 0 : 4}, "cycles");
  };
  EXPECT_EQ(run_benchmark(body, 3).at("cycles(uncounted threads)"), 2);
}

TEST(BenchmarkAdapter, LeavesPausedWorkOutAndOffersItsReading) {
  const CounterValues values = run_benchmark([](benchmark::State& state) {
    FakeKernel kernel;
    CountedLoop loop(state, kernel.open_group("cycles,rbad"));
    for (auto _ : loop) {
      loop.pause();
      kernel.run(1ms);
      loop.resume();
      kernel.run(10ns);
    }
    EXPECT_TRUE(lacks(loop.reading(), "rbad", "does not provide"));
  });
  EXPECT_EQ(values, (CounterValues{{"cycles", 30}}));
}

TEST(BenchmarkAdapter, CountsOnTheRealKernelWithOneLine) {
  const CounterValues values = run_benchmark([](benchmark::State& state) {
    for (auto _ : counted(state)) touch_pages();
  });
  EXPECT_GE(values.at("page-faults"), kPages);
  EXPECT_LE(values.at("page-faults"), kPages + kStrayFaults);
}

}  // namespace
}  // namespace counters::test
