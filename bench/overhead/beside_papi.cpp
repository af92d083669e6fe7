// What it costs, in instructions, to measure cycles and instructions with libcounters and with
// PAPI. It needs a PMU and the right to count in the kernel: scripts/test-pmu overhead.
#include <linux/perf_event.h>

#include <memory>

#include "bare_group.hpp"
#include "counters/counters.h"
#include "counters/counters.hpp"
#include "papi_events.hpp"
#include "report.hpp"

namespace overhead {
namespace {

constexpr const char* kEvents = "cycles,instructions";

struct Cost {
  double executed;    ///< By one measurement, in user space and in the kernel.
  double empty_span;  ///< What the measurement reports of no work at all.
};

/// The median over batches that are short enough for most to escape the timer's interrupt.
template <typename Work>
[[gnu::noinline]] double instructions_per_call(Work work) {
  constexpr int kBatches = 51;
  constexpr int kCalls = 10;
  BareGroup judge(PERF_TYPE_HARDWARE, {PERF_COUNT_HW_INSTRUCTIONS}, /*with_kernel=*/true);
  const auto count_batch = [&](int calls) __attribute__((noinline)) {
    counters::do_not_optimize(calls);
    judge.read();
    const std::uint64_t before = judge.leader_value();
#pragma GCC unroll 1
    for (int call = 0; call < calls; ++call) work();
    if (!judge.read() || !judge.always_ran()) throw std::runtime_error("the PMU is crowded");
    return static_cast<double>(judge.leader_value() - before);
  };
  std::vector<double> batches(kBatches);
  // The difference of two batch sizes leaves out the judge's own reads.
  for (double& batch : batches) batch = (count_batch(2 * kCalls) - count_batch(kCalls)) / kCalls;
  return median(batches);
}

/// `measure` measures nothing; `reported` gives the instructions that the last call found.
template <typename Measure, typename Reported>
Cost cost_of(std::string_view name, Measure measure, Reported reported) {
  std::vector<double> spans(51);
  for (double& span : spans) {
    measure();
    span = reported();
  }
  const double loop = instructions_per_call(counters::clobber_memory);
  const Cost cost{instructions_per_call(measure) - loop, median(spans)};
  fmt::print("{:<46}{:>9.0f}{:>12.0f}\n", name, cost.executed, cost.empty_span);
  return cost;
}

double instructions_in(const counters::Reading& reading) {
  if (const std::optional<double> value = reading.value("instructions")) return *value;
  throw std::runtime_error(reading.reason("instructions"));
}

Cost start_and_stop(std::string_view name, counters::Group group) {
  const auto measure = [&] {
    group.start();
    group.stop();
  };
  return cost_of(name, measure, [&] { return instructions_in(group.reading()); });
}

Cost c_start_and_stop() {
  const std::unique_ptr<counters_group, void (*)(counters_group*)> owner(
      counters_open(kEvents, nullptr), counters_close);
  const auto measure = [group = owner.get()] {
    counters_start(group);
    counters_stop(group);
  };
  return cost_of("counters_start, counters_stop", measure, [&] {
    double value = 0;
    if (counters_value(owner.get(), "instructions", &value)) return value;
    throw std::runtime_error(counters_reason(owner.get(), "instructions"));
  });
}

void other_ways_to_measure() {
  counters::Group group(kEvents);
  const auto resume_and_pause = [&] {
    group.resume();
    group.pause();
  };
  cost_of("resume, pause", resume_and_pause, [&] {
    return instructions_in(group.reading()) / static_cast<double>(group.reading().spans());
  });
  cost_of(
      "start, stop, reading", [&] { group.measure([] {}); },
      [&] { return instructions_in(group.reading()); });
}

void region() {
  counters::configure_regions(kEvents);
  const auto measure = [] {
    counters::begin_region("empty");
    counters::end_region("empty");
  };
  cost_of("begin_region, end_region", measure, [] {
    double per_call = 0;
    counters::for_each_region([&](const counters::RegionTotal& total) {
      per_call = instructions_in(total.reading) / static_cast<double>(total.calls);
    });
    return per_call;
  });
}

/// Returns the cost of two reads, which is PAPI's cheapest way to measure.
Cost papi() {
  const PapiEvents events;
  const int set = events.set();
  PapiEvents::Values begin{};
  PapiEvents::Values end{};
  const auto span = [&] {
    return static_cast<double>(end[PapiEvents::kInstructions] - begin[PapiEvents::kInstructions]);
  };
  const auto start_then_stop = [&] {
    PapiEvents::require(PAPI_start(set));
    PapiEvents::require(PAPI_stop(set, end.data()));
  };
  const auto read_twice = [&] {
    PAPI_read(set, begin.data());
    PAPI_read(set, end.data());
  };
  cost_of("PAPI_start, PAPI_stop", start_then_stop, span);
  PapiEvents::require(PAPI_start(set));
  PapiEvents::require(PAPI_read(set, begin.data()));
  const Cost cost = cost_of("PAPI_read twice", read_twice, span);
  PapiEvents::require(PAPI_stop(set, end.data()));
  return cost;
}

bool compare_with_papi() {
  using counters::Group;
  fmt::print("{:<46}{:>9}{:>12}\n", "Instructions", "executed", "empty span");
  const Cost peer = papi();
  const Cost cpp = start_and_stop("start, stop", Group(kEvents));
  const Cost c = c_start_and_stop();
  other_ways_to_measure();
  start_and_stop("start, stop with read(), user space only",
                 Group("cycles:u,instructions:u", counters::Flags::kNoUserReads));
  start_and_stop("start, stop with the default events", Group());
  region();  // Last, as its counters stay open.
  const bool is_cheap = check_target("Start and stop over two PAPI reads",
                                     std::max(cpp.executed, c.executed) / peer.executed, 1.0 / 20);
  return check_target("Empty span", std::max(cpp.empty_span, c.empty_span), 50) && is_cheap;
}

}  // namespace
}  // namespace overhead

int main() { return overhead::exit_status_of(overhead::compare_with_papi); }
