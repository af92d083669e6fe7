// The time of start and stop with software events, beside the two reads that those events need.
#include <linux/perf_event.h>

#include <chrono>
#include <stdexcept>

#include "bare_group.hpp"
#include "counters/counters.hpp"
#include "report.hpp"

namespace overhead {
namespace {

struct SoftwareEvents {
  std::string_view names;
  std::vector<std::uint64_t> configs;
};

template <typename Work>
[[gnu::noinline]] double nanoseconds_per_call(Work work) {
  constexpr int kCalls = 50;
  const auto before = std::chrono::steady_clock::now();
  for (int call = 0; call < kCalls; ++call) work();
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - before;
  return time.count() / kCalls;
}

/// Requires the library to use perf events for all, and tells whether they include the kernel.
bool counts_kernel(const counters::Reading& reading) {
  bool with_kernel = true;
  for (std::size_t i = 0; i < reading.size(); ++i) {
    const counters::Value& value = reading[i];
    if (value.event != "wall-time" && value.enabled.count() == 0) {
      throw std::runtime_error(value.name + " is not a perf event here: " + value.note +
                               value.reason);
    }
    with_kernel = with_kernel && value.scope == counters::Scope::kAll;
  }
  return with_kernel;
}

/// Batches of about 50 us take turns, so that both sides of a pair meet the same machine.
double time_ratio(const SoftwareEvents& events) {
  constexpr int kPairs = 4'000;
  counters::Group group(events.names);
  BareGroup bare(PERF_TYPE_SOFTWARE, events.configs, counts_kernel(group.overhead()));
  const auto start_and_stop = [&] {
    group.start();
    group.stop();
  };
  const auto read_twice = [&] {
    bare.read();
    bare.read();
  };
  std::vector<double> ours(kPairs), theirs(kPairs), ratios(kPairs);
  for (int pair = 0; pair < kPairs; ++pair) {
    if (pair % 2 == 0) ours[pair] = nanoseconds_per_call(start_and_stop);
    theirs[pair] = nanoseconds_per_call(read_twice);
    if (pair % 2 == 1) ours[pair] = nanoseconds_per_call(start_and_stop);
    ratios[pair] = ours[pair] / theirs[pair];
  }
  fmt::print("{:<54}{:>12.0f}{:>11.0f}{:>7.3f}  {:.3f} to {:.3f}\n", events.names, median(ours),
             median(theirs), median(ratios), quantile(ratios, 0.25), quantile(ratios, 0.75));
  return median(ratios);
}

bool compare_with_system_calls() {
  const std::vector<SoftwareEvents> cases = {
      {"page-faults", {PERF_COUNT_SW_PAGE_FAULTS}},
      {"task-clock", {PERF_COUNT_SW_TASK_CLOCK}},
      {"page-faults,task-clock", {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK}},
      {"page-faults,task-clock,minor-faults,major-faults",
       {PERF_COUNT_SW_PAGE_FAULTS, PERF_COUNT_SW_TASK_CLOCK, PERF_COUNT_SW_PAGE_FAULTS_MIN,
        PERF_COUNT_SW_PAGE_FAULTS_MAJ}}};
  fmt::print("{:<54}{:>12}{:>11}{:>7}  {}\n", "Nanoseconds", "start, stop", "two reads", "ratio",
             "quartiles");
  double worst = 0;
  for (const SoftwareEvents& events : cases) worst = std::max(worst, time_ratio(events));
  return check_target("Highest ratio", worst, 1.1);
}

}  // namespace
}  // namespace overhead

int main() { return overhead::exit_status_of(overhead::compare_with_system_calls); }
