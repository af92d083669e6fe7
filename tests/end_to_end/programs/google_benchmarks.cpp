// A Google Benchmark program. Called as NAME, it takes the work of `chain` from $STEPS_NAME, and
// further benchmarks from $ODD_NAME, so that links to it stand for several builds.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace {

void chain(benchmark::State& state, long steps) {
  unsigned long x = 1;
  for ([[maybe_unused]] auto iteration : state) {
    for (long step = 0; step < steps; ++step) benchmark::DoNotOptimize(x = x * 3 + 1);
  }
  state.SetBytesProcessed(state.iterations() * 8);
  state.counters["steps"] = static_cast<double>(steps);
}

void register_odd(const std::string& odd) {
  const auto add = [&](const char* name, void (*body)(benchmark::State&)) {
    if (odd.find(name) != std::string::npos) benchmark::RegisterBenchmark(name, body);
  };
  add("extra", [](benchmark::State& state) { chain(state, 10); });
  add("errs", [](benchmark::State& state) { state.SkipWithError("no such device"); });
  add("crashes", [](benchmark::State&) { abort(); });
  add("hangs", [](benchmark::State&) { pause(); });
}

}  // namespace

int main(int argc, char** argv) {
  const std::string name = program_invocation_short_name;
  const char* steps = getenv(("STEPS_" + name).c_str());
  const char* odd = getenv(("ODD_" + name).c_str());
  printf("starting as process %d\nloading... ", getpid());  // These are no benchmarks' names.
  benchmark::RegisterBenchmark("chain", chain,
                               steps != nullptr ? strtol(steps, nullptr, 10) : 1000);
  benchmark::RegisterBenchmark("odd (name) [1]+<a|b>", chain, 500);
  register_odd(odd != nullptr ? odd : "");
  if (name == "unrelated") return 0;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  benchmark::RunSpecifiedBenchmarks();
}
