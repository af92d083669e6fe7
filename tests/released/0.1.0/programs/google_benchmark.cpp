// Adds counters to a Google Benchmark by changing the line of its loop.
#include <counters/benchmark.hpp>
#include <numeric>
#include <vector>

namespace {

void sum(benchmark::State& state) {
  const std::vector<unsigned> numbers(4096, 1);
  for (auto _ : counters::counted(state)) {  // In place of: for (auto _ : state)
    benchmark::DoNotOptimize(std::accumulate(numbers.begin(), numbers.end(), 0U));
  }
}
BENCHMARK(sum);

// With chosen events, and set-up that is neither timed nor counted.
void prefix_sum(benchmark::State& state) {
  std::vector<unsigned> numbers;
  auto loop = counters::counted(state, "cycles,task-clock", counters::Flags::kEstimateCycles);
  for (auto _ : loop) {
    loop.pause();
    numbers.assign(1 << 20, 1);
    loop.resume();
    std::partial_sum(numbers.begin(), numbers.end(), numbers.begin());
    benchmark::DoNotOptimize(numbers.back());
  }
}
BENCHMARK(prefix_sum);

}  // namespace

BENCHMARK_MAIN();
