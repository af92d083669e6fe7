#include "engine/doctor/doctor.hpp"

#include <fmt/format.h>
#include <sched.h>

#include <thread>

#include "analysis/statistics/median.hpp"
#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "counters/counters.hpp"
#include "engine/doctor/checks.hpp"
#include "engine/host/affinity.hpp"
#include "engine/host/clock_check.hpp"
#include "engine/host/cpu_ticks.hpp"
#include "engine/host/host.hpp"
#include "engine/process/spawn.hpp"
#include "engine/simulation/simulation.hpp"
#include "engine/simulation/trace.hpp"

namespace counters::engine {
namespace {

void check_counting(v1::Diagnosis& diagnosis) {
  Group group;
  const Reading reading = group.measure([] { return probe_clock_speed(); });
  const Value& cycles = *reading.find("cycles");
  const Value& instructions = *reading.find("instructions");
  if (cycles.value && instructions.value) {
    add_check(diagnosis, "hardware counters", Check::OK,
              fmt::format("cycles and instructions are counted, and read {}",
                          group.uses_user_reads() ? "in user space" : "by system call"));
  } else {
    add_reason(diagnosis, "hardware counters", Check::LIMITED,
               cycles.value ? instructions.reason : cycles.reason,
               can_translate(own_environment())
                   ? ", so cycles are estimated; instructions are traced for the sum, and counted "
                     "by the translator for a command"
                   : ", so cycles are estimated; instructions are traced for the sum, and need "
                     "--simulate for a command");
  }
  const Value& clock = *reading.find("task-clock");
  if (clock.value && clock.note.empty()) {
    add_check(diagnosis, "software events", Check::OK,
              "page faults, context switches and CPU time are counted");
  } else {
    add_reason(diagnosis, "software events", Check::LIMITED,
               clock.value ? clock.note : clock.reason);
  }
  const Reading in_kernel = Group("page-faults:k").measure([] {});
  if (in_kernel[0].value) {
    add_check(diagnosis, "kernel counting", Check::OK, "counts include time spent in the kernel");
  } else {
    add_reason(diagnosis, "kernel counting", Check::LIMITED, in_kernel[0].reason);
  }
}

void check_tracing(v1::Diagnosis& diagnosis) {
  try {
    const Tracer tracer;
    add_check(diagnosis, "tracing", Check::OK, "single-stepping counts a known function exactly");
  } catch (const Failure& failure) {
    add_reason(diagnosis, "tracing", Check::LIMITED, failure.what());
  }
}

/// This process sleeps meanwhile, so all the load is others'.
void check_load(v1::Diagnosis& diagnosis, const std::vector<int>& leased) {
  constexpr double kBusyShare = 0.25;
  const CpuTicks before("/");
  std::this_thread::sleep_for(std::chrono::milliseconds(200));
  const CpuTicks after("/");
  std::vector<int> busy;
  int known = 0;
  for (const int cpu : read_cpus("/sys/devices/system/cpu/online")) {
    const std::optional<CpuShares> shares = after.since(before, cpu);
    known += shares ? 1 : 0;
    if (std::ranges::count(leased, cpu) > 0) continue;
    if (shares && shares->busy + shares->steal > kBusyShare) busy.push_back(cpu);
  }
  if (known == 0) {
    add_check(diagnosis, "load", Check::UNKNOWN, "/proc/stat cannot be read");
  } else if (busy.empty()) {
    add_check(diagnosis, "load", Check::OK, "no other program keeps a CPU busy");
  } else {
    add_check(diagnosis, "load", Check::DISTURBING,
              fmt::format("{} of {} CPUs are busy: {}", busy.size(), known, format_cpu_list(busy)),
              "stop that work: even on other cores it takes cache and memory bandwidth");
  }
}

void check_clock(v1::Diagnosis& diagnosis, int cpu) {
  constexpr double kSteadyRange = 0.05;
  if (!move_thread({cpu})) {
    return add_check(diagnosis, "pinning", Check::LIMITED, "a thread cannot be pinned to a CPU",
                     "permit sched_setaffinity in the seccomp filter");
  }
  wait_for_steady_clock([] { return probe_block(); }, 5);
  std::vector<double> speeds;
  for (int block = 0; block < 5; ++block) std::ranges::copy(probe_block(), back_inserter(speeds));
  if (speeds.empty()) return add_check(diagnosis, "clock", Check::UNKNOWN, "it cannot be probed");
  const double low = analysis::quantile(speeds, 0.1);
  const double high = analysis::quantile(speeds, 0.9);
  const bool is_steady = high / low - 1 <= kSteadyRange;
  add_check(
      diagnosis, "clock", is_steady ? Check::OK : Check::DISTURBING,
      fmt::format("probed at {:.2f} to {:.2f} GHz on CPU {}", low / 1e9, high / 1e9, cpu),
      is_steady ? "" : "fix the governor and boost, or compare instructions in place of time");
}

}  // namespace

v1::Diagnosis diagnose(std::optional<int> free_cpu, const std::vector<int>& leased) {
  const int cpu = free_cpu.value_or(leased.empty() ? sched_getcpu() : leased.front());
  v1::Diagnosis diagnosis;
  *diagnosis.mutable_host() = read_host("/", cpu);
  check_counting(diagnosis);
  check_tracing(diagnosis);
  check_load(diagnosis, leased);
  if (free_cpu) {
    check_clock(diagnosis, cpu);
  } else {
    add_check(diagnosis, "clock", Check::UNKNOWN,
              "runs hold every core, and a probe would disturb them");
  }
  check_settings("/", cpu, diagnosis);
  return diagnosis;
}

}  // namespace counters::engine
