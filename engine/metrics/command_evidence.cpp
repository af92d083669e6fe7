#include "engine/metrics/command_evidence.hpp"

#include <algorithm>

namespace counters::engine {

double cpu_ns_of(const launcher::Outcome& outcome) {
  return static_cast<double>(
      std::max<std::int64_t>(outcome.usage.user_ns + outcome.usage.system_ns, 0));
}

void add_scheduling_evidence(const launcher::Outcome& outcome, const CommandClocks& clocks,
                             v1::Evidence& evidence) {
  // Allowances for run-queue time that the command causes itself: each wake-up from a sleep passes
  // through the run queue, and kernel threads do part of the work for each block of I/O.
  constexpr double kWakeUpNs = 200e3;
  constexpr double kBlockNs = 1e3;
  constexpr double kSleepWorthNoting = 0.02;
  const launcher::Usage& usage = outcome.usage;
  evidence.set_preemptions(static_cast<std::uint32_t>(usage.preemptions));
  if (outcome.queued_ns < 0) return;

  const auto wall_ns = static_cast<double>(outcome.wall_ns);
  const auto running_ns = static_cast<double>(outcome.running_ns);
  const auto queued_ns = static_cast<double>(outcome.queued_ns);
  const auto sleeps =
      // The command's exit counts as one wait, but is not a sleep.
      static_cast<double>(std::max<std::int64_t>(usage.waits - 1, 0));
  // The task clock's excess over CPU time is not all steal time: children that nobody waits for
  // count in the task clock but not in CPU time.
  const double clocked_ns = std::max(clocks.task_clock_ns.value_or(0), cpu_ns_of(outcome));
  const double absent_ns = std::max(wall_ns - running_ns - queued_ns, 0.0);
  const double late_ns =
      std::clamp(static_cast<double>(outcome.launcher_queued_ns) - kWakeUpNs, 0.0, absent_ns);
  const double unaccounted_ns = absent_ns - late_ns;
  const double stolen_ns =
      sleeps > 0 ? 0 : std::min(clocked_ns - cpu_ns_of(outcome), unaccounted_ns);
  // While the first thread waited, its CPU ran either other work of the command or an unrelated
  // process. Estimate the command's own part, so that only the rest counts as a disturbance.
  const double own_ns = std::max(clocked_ns - stolen_ns - running_ns, 0.0) + clocks.helper_cpu_ns +
                        sleeps * kWakeUpNs + static_cast<double>(usage.blocks) * kBlockNs;
  evidence.set_off_cpu_share(
      std::min((std::max(queued_ns - own_ns, 0.0) + stolen_ns + late_ns) / wall_ns, 1.0));
  if (usage.waits > 0 && unaccounted_ns - stolen_ns > kSleepWorthNoting * wall_ns) {
    evidence.set_slept(true);
  }
}

}  // namespace counters::engine
