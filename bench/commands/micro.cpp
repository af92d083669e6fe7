// Thirty Google Benchmarks: six kinds of work at five sizes. With -DCHANGED, chain/2000 does 5%
// more work and search/256 25% more. The amounts are volatile, so that both builds have the same
// code.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>
#include <unordered_map>
#include <vector>

namespace {

#ifdef CHANGED
volatile long longer_chain = 2100, more_lookups = 125;
#else
volatile long longer_chain = 2000, more_lookups = 100;
#endif

std::vector<int> input_of(const benchmark::State& state) {
  std::mt19937 random(7);
  std::vector<int> input(state.range(0));
  std::generate(input.begin(), input.end(), [&] { return random() % 1'000'000; });
  return input;
}

void chain(benchmark::State& state) {
  const long steps = state.range(0) == 2000 ? longer_chain : state.range(0);
  unsigned long bits = 1;
  for (auto iteration : state) {
    for (long step = 0; step < steps; ++step) {
      bits ^= bits << 13;
      bits ^= bits >> 7;
      bits ^= bits << 17;
    }
    benchmark::DoNotOptimize(bits);
  }
}

void search(benchmark::State& state) {
  std::vector<int> sorted = input_of(state);
  std::sort(sorted.begin(), sorted.end());
  const long lookups = state.range(0) == 256 ? more_lookups : 100;
  for (auto iteration : state) {
    for (int lookup = 0; lookup < lookups; ++lookup)
      benchmark::DoNotOptimize(
          std::lower_bound(sorted.begin(), sorted.end(), lookup % 25 * 40'000));
  }
}

void sort(benchmark::State& state) {
  const std::vector<int> input = input_of(state);
  for (auto iteration : state) {
    std::vector<int> sorted = input;
    std::sort(sorted.begin(), sorted.end());
    benchmark::DoNotOptimize(sorted.data());
  }
}

template <typename Counts>
void count(benchmark::State& state) {
  const std::vector<int> input = input_of(state);
  for (auto iteration : state) {
    Counts counts;
    for (const int number : input) ++counts[number];
    benchmark::DoNotOptimize(counts);
  }
}

void print(benchmark::State& state) {
  const std::vector<int> input = input_of(state);
  for (auto iteration : state) {
    std::string digits;
    for (const int number : input) digits += std::to_string(number);
    benchmark::DoNotOptimize(digits.data());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::pair<const char*, void (*)(benchmark::State&)> kinds[] = {
      {"chain", chain},
      {"search", search},
      {"sort", sort},
      {"tree", count<std::map<int, int>>},
      {"hash", count<std::unordered_map<int, int>>},
      {"print", print}};
  for (const auto& [name, work] : kinds) {
    for (const int size : {16, 64, 256, 2000, 8000})
      benchmark::RegisterBenchmark(name, work)->Arg(size);
  }
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
