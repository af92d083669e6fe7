#include "engine/metrics/counted_execution.hpp"

#include <ctime>

#include "counters/machine.hpp"
#include "engine/metrics/command_evidence.hpp"
#include "engine/metrics/span_figures.hpp"

namespace counters::engine {
namespace {

double process_cpu_ns() {
  timespec time{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &time);
  return static_cast<double>(time.tv_sec) * 1e9 + static_cast<double>(time.tv_nsec);
}

}  // namespace

CountedExecution count_execution(ProcessCounter& counter, std::size_t pass,
                                 const Execute& execute) {
  const std::optional<double> before_hz = probe_clock_speed();
  double own_cpu_ns = 0;
  Launcher::Execution execution = execute([&](pid_t pid) {
    counter.attach(pid, pass);
    own_cpu_ns = -process_cpu_ns();
  });
  own_cpu_ns += process_cpu_ns();
  const std::optional<double> after_hz = probe_clock_speed();
  const launcher::Outcome& outcome = execution.outcome;
  const launcher::Usage& usage = outcome.usage;
  const Reading reading = counter.detach(
      {Nanoseconds(outcome.wall_ns), Nanoseconds(static_cast<std::int64_t>(cpu_ns_of(outcome))),
       static_cast<std::uint64_t>(usage.minor_faults),
       static_cast<std::uint64_t>(usage.major_faults),
       static_cast<std::uint64_t>(usage.waits + usage.preemptions),
       static_cast<std::uint64_t>(outcome.max_rss_bytes)});
  return {std::move(execution), reading, before_hz, after_hz, own_cpu_ns};
}

v1::Evidence evidence_of(const CountedExecution& counted, bool has_server) {
  v1::Evidence evidence;
  if (counted.before_hz && counted.after_hz) {
    evidence.set_clock_before_hz(*counted.before_hz);
    evidence.set_clock_after_hz(*counted.after_hz);
  }
  add_scheduling_evidence(counted.execution.outcome,
                          {counted.reading.value(kTaskClock), counted.own_cpu_ns}, evidence);
  if (has_server) evidence.clear_off_cpu_share();
  add_coverage(counted.reading, evidence);
  return evidence;
}

}  // namespace counters::engine
