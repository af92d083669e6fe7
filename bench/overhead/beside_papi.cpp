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

/// `measure` measures nothing, `times` times; `reported` gives the instructions that it found.
template <typename Measure, typename Reported>
Cost cost_of(std::string_view name, Measure measure, Reported reported, double times = 1) {
  std::vector<double> spans(51);
  for (double& span : spans) {
    measure();
    span = reported();
  }
  const double loop = instructions_per_call(counters::clobber_memory);
  const Cost cost{(instructions_per_call(measure) - loop) / times, median(spans)};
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

using CGroup = std::unique_ptr<counters_group, void (*)(counters_group*)>;

double value_in(const counters_group* group, const char* event) {
  double value = 0;
  if (counters_value(group, event, &value)) return value;
  throw std::runtime_error(counters_reason(group, event));
}

Cost c_start_and_stop() {
  const CGroup owner(counters_open(kEvents, nullptr), counters_close);
  const auto measure = [group = owner.get()] {
    counters_start(group);
    counters_stop(group);
  };
  return cost_of("counters_start, counters_stop", measure,
                 [&] { return value_in(owner.get(), "instructions"); });
}

Cost measure_and_values(std::string_view name, counters::Group group) {
  double instructions = 0;
  const auto measure = [&] {
    const counters::Reading reading = group.measure([] {});
    counters::do_not_optimize(reading.value("cycles").value());
    instructions = reading.value("instructions").value();
  };
  return cost_of(name, measure, [&] { return instructions; });
}

Cost c_span_and_values() {
  const CGroup owner(counters_open(kEvents, nullptr), counters_close);
  double instructions = 0;
  const auto measure = [&, group = owner.get()] {
    counters_start(group);
    counters_stop(group);
    counters::do_not_optimize(value_in(group, "cycles"));
    instructions = value_in(group, "instructions");
  };
  return cost_of("the same in C", measure, [&] { return instructions; });
}

Cost resume_and_pause() {
  counters::Group group(kEvents);
  const auto measure = [&] {
    group.resume();
    group.pause();
  };
  return cost_of("resume, pause", measure, [&] {
    return instructions_in(group.reading()) / static_cast<double>(group.reading().spans());
  });
}

/// The cost of one region, among others with which it takes turns as the steps of a loop do.
template <typename Mark>
Cost region(std::string_view name, std::vector<std::string> names, Mark mark) {
  const auto measure = [&] {
    for (const std::string& each : names) mark(each.c_str());
  };
  double total = 0;
  const auto reported = [&] {
    const double before = total;
    counters_region_value(names.front().c_str(), "instructions", &total);
    return total - before;
  };
  return cost_of(name, measure, reported, static_cast<double>(names.size()));
}

/// The highest cost of the ways to mark a region.
double regions() {
  counters::configure_regions(kEvents);
  const Cost scope = region("Region", {"read", "parse the request", "look it up", "answer"},
                            [](const char* name) { const counters::Region marked(name); });
  const Cost c = region("counters_region_begin, counters_region_end",
                        {"load", "decode the picture", "scale it", "save"}, [](const char* name) {
                          counters_region_begin(name);
                          counters_region_end(name);
                        });
  return std::max(scope.executed, c.executed);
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
  const Cost in_hand = measure_and_values("measure, with both values", Group(kEvents));
  const Cost in_hand_in_c = c_span_and_values();
  const Cost resumed = resume_and_pause();
  start_and_stop("start, stop with read(), user space only",
                 Group("cycles:u,instructions:u", counters::Flags::kNoUserReads));
  measure_and_values("measure with the default events", Group());
  const double of_region = regions();  // Last, as its counters stay open.
  const bool met[] = {
      check_target("Start and stop over two PAPI reads",
                   std::max(cpp.executed, c.executed) / peer.executed, 1.0 / 20),
      check_target("Both values in hand over two PAPI reads",
                   std::max(in_hand.executed, in_hand_in_c.executed) / peer.executed, 1.0 / 10),
      check_target("Resume and pause", resumed.executed, 250),
      check_target("Region", of_region, 400),
      check_target("Empty span", std::max(cpp.empty_span, c.empty_span), 50)};
  return std::ranges::count(met, false) == 0;
}

}  // namespace
}  // namespace overhead

int main() { return overhead::exit_status_of(overhead::compare_with_papi); }
