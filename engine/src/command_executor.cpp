#include "command_executor.hpp"

#include <sys/wait.h>

#include <set>

#include "counters/machine.hpp"
#include "engine/tool.hpp"
#include "proto/runs.hpp"
#include "simulated_metrics.hpp"
#include "spec_checks.hpp"

namespace counters::engine {
namespace {

double cpu_ns_of(const launcher::Outcome& outcome) {
  return static_cast<double>(
      std::max<std::int64_t>(outcome.usage.user_ns + outcome.usage.system_ns, 0));
}

/// A command may sleep, so time without CPU counts only as far as it is known to be a wait for one.
std::optional<double> off_cpu_share(const launcher::Outcome& outcome, double cores) {
  const auto wall_ns = static_cast<double>(outcome.wall_ns);
  const double unused = std::max(0.0, 1 - cpu_ns_of(outcome) / wall_ns);
  if (outcome.usage.waits <= 1) return unused;  // Its exit is the one.
  if (outcome.queued_ns < 0) return std::nullopt;
  // Its own threads make it wait too, but then the cores are not idle on its account.
  return std::min(static_cast<double>(outcome.queued_ns) / wall_ns,
                  std::max(0.0, 1 - cpu_ns_of(outcome) / cores / wall_ns));
}

/// The kernel splits CPU time by ticks, so the part from before the exec may be larger than the
/// whole on one side of the split. Their sum is exact.
std::vector<analysis::Figure> usage_figures(const launcher::Outcome& outcome) {
  const double user_ns =
      std::clamp(static_cast<double>(outcome.usage.user_ns), 0.0, cpu_ns_of(outcome));
  const char* note = cpu_ns_of(outcome) < kLeastTickedNs
                         ? "split by the kernel's ticks, so at this length only their sum is exact"
                         : "";
  constexpr std::int64_t kRssAccuracy = 128 << 10;
  const bool is_at_floor = outcome.max_rss_bytes <= outcome.forked_rss_bytes + kRssAccuracy;
  return {
      {kUserTime, "ns", user_ns, v1::SOFTWARE, v1::USER, "", note},
      {kSystemTime, "ns", cpu_ns_of(outcome) - user_ns, v1::SOFTWARE, v1::KERNEL, "", note},
      {kMaxRss, "bytes", static_cast<double>(outcome.max_rss_bytes), v1::SOFTWARE, v1::ALL, "",
       is_at_floor ? "at most this much: a process starts at its parent's size" : "", is_at_floor}};
}

}  // namespace

CommandExecutor::CommandExecutor(const CommandPlan& plan, const Place& place,
                                 const CommandSetting& setting, const ProgressSink& progress)
    : ignores_failure_(plan.spec.command().ignore_failure()),
      cores_(static_cast<double>(place.cpus.size())),
      launcher_(place, setting),
      counter_(plan.events) {
  const v1::CommandSpec& spec = plan.spec.command();
  std::vector<Launch> done;
  for (const v1::Command& command : spec.commands()) {
    if (!command.has_setup()) continue;
    const Launch setup(spec, command, command.setup(), setting);
    progress("setting up " + command.name(), 0);
    if (std::ranges::count(done, setup) == 0)
      launcher_.execute_step("the set-up", done.emplace_back(setup));
  }
  for (const v1::Command& command : spec.commands()) {
    Side& side = sides_.emplace_back(
        Side{Launch(spec, command, command, setting), RegionCases(plan.most_rounds)});
    if (spec.has_builds()) side.command.display = "the program of " + command.name();
    set_variable(side.command.environment,
                 fmt::format("COUNTERS_REGIONS_FD={}", launcher::regions_in_command()));
    set_variable(side.command.environment, "COUNTERS_REGIONS_EVENTS=" + plan.events);
    if (command.has_prepare()) side.prepare.emplace(spec, command, command.prepare(), setting);
  }
}

void CommandExecutor::prepare(Side& side) {
  if (side.prepare)
    side.stragglers += launcher_.execute_step("--prepare", *side.prepare).outcome.stragglers;
}

CommandExecutor::Pass CommandExecutor::execute(Side& side, std::size_t pass) {
  prepare(side);
  const std::optional<double> before_hz = probe_clock_speed();
  Launcher::Execution execution =
      launcher_.execute(side.command, [&](pid_t pid) { counter_.attach(pid, pass); });
  const std::optional<double> after_hz = probe_clock_speed();
  const launcher::Outcome& outcome = execution.outcome;
  const launcher::Usage& usage = outcome.usage;
  const Reading reading = counter_.detach(
      {Nanoseconds(outcome.wall_ns), Nanoseconds(static_cast<std::int64_t>(cpu_ns_of(outcome))),
       static_cast<std::uint64_t>(usage.minor_faults),
       static_cast<std::uint64_t>(usage.major_faults),
       static_cast<std::uint64_t>(usage.waits + usage.preemptions),
       static_cast<std::uint64_t>(outcome.max_rss_bytes)});
  if (outcome.status != 0 && !ignores_failure_) {
    report_bad_end(side.command.display, execution, " (--ignore-failure accepts that)");
  }
  side.failures += outcome.status != 0 ? 1 : 0;
  side.stragglers += outcome.stragglers;
  side.lost_counters += counter_.lost_counters() ? 1 : 0;
  return {std::move(execution), reading, before_hz, after_hz};
}

// Times, software events and evidence are the first pass's, as are cycles and instructions.
void CommandExecutor::add_other_passes(Side& side, SpanTotals& span,
                                       std::vector<EventRole>& roles) {
  for (std::size_t pass = 1; pass < counter_.passes(); ++pass) {
    const std::vector<analysis::Figure> more = event_figures(execute(side, pass).reading);
    for (std::size_t event = 0; event < more.size(); ++event) {
      if (span.events[event].value || !more[event].value) continue;
      span.events[event] = more[event];
      roles[event].is_counted = true;
    }
  }
}

Measurement CommandExecutor::sample(std::size_t index) {
  Side& side = sides_[index];
  Pass first = execute(side, 0);
  side.latest = std::move(first.execution);
  const launcher::Outcome& outcome = side.latest.outcome;
  const std::vector<analysis::Figure> usage = usage_figures(outcome);
  SpanTotals span{.events = event_figures(first.reading),
                  .wall_ns = static_cast<double>(outcome.wall_ns),
                  .cpu_ns = first.reading.value("task-clock").value_or(cpu_ns_of(outcome)),
                  .user_ns = usage.front().value.value_or(0),
                  .faults = static_cast<double>(outcome.usage.minor_faults),
                  .system_ns = usage[1].value.value_or(0)};
  std::vector<EventRole> roles = event_roles(first.reading);
  add_other_passes(side, span, roles);
  if (side.roles.empty()) side.roles = std::move(roles);

  Measurement measurement;
  v1::Evidence& evidence = measurement.evidence;
  if (first.before_hz && first.after_hz) {
    evidence.set_clock_before_hz(*first.before_hz);
    evidence.set_clock_after_hz(*first.after_hz);
    span.probed_hz = (*first.before_hz + *first.after_hz) / 2;
  }
  measurement.figures = span_figures(span, side.roles, {});
  if (const auto hz = measurement.figures.back().value) evidence.set_frequency_hz(*hz);
  measurement.figures.insert(measurement.figures.begin() + 1, usage.begin(), usage.end());
  evidence.set_preemptions(static_cast<std::uint32_t>(outcome.usage.preemptions));
  if (const auto share = off_cpu_share(outcome, cores_)) evidence.set_off_cpu_share(*share);
  add_coverage(first.reading, evidence);
  return measurement;
}

void CommandExecutor::on_recorded(std::size_t index, v1::Sample& recorded) {
  const int status = sides_[index].latest.outcome.status;
  recorded.set_exit_status(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
  sides_[index].regions.add(sides_[index].latest.regions, recorded);
}

void CommandExecutor::finish(v1::Run& run) {
  for (int index = 0; index < std::ssize(sides_); ++index) {
    Side& side = sides_[index];
    const std::string name = run.cases(index).name();
    if (side.failures > 0) {
      add_warning(
          run, "failures-ignored",
          fmt::format("{} failed in {} executions, which are in the figures", name, side.failures));
    }
    if (side.stragglers > 0) {
      add_warning(run, "processes-left",
                  fmt::format("{} left {} processes running, which were ended after each execution",
                              name, side.stragglers));
    }
    if (side.lost_counters > 0) {
      add_warning(run, "counters-lost",
                  fmt::format("{} lost its counters in {} executions, as a set-uid program does; "
                              "only what getrusage knows is reported for those",
                              name, side.lost_counters));
    }
    side.regions.finish(run.cases(index), run);
  }
}

void CommandExecutor::add_simulations(v1::Run& run, const ProgressSink& progress) {
  std::set<std::string> obstacles;
  double done = 0;
  for (v1::Case& each : *run.mutable_cases()) {
    progress("simulating " + each.name(), done++ / run.cases_size());
    Side& side = sides_[std::stoul(parameter_of(each, "side")) - 1];
    SimulationOptions options{.real = &side.latest};
    if (is_region(each)) options.region = parameter_of(each, "region");
    const v1::Metric simulated = simulated_metric([&] {
      prepare(side);
      Simulation pass = simulate(launcher_, side.command, options);
      if (!pass.obstacle && pass.instructions == 0)
        pass.obstacle = "the region was not reached under Valgrind";
      return pass;
    });
    set_simulated(simulated, each);
    if (simulated.has_reason() && obstacles.insert(simulated.reason()).second) {
      add_warning(run, "not-simulated",
                  each.name() + " has no simulated count: " + simulated.reason());
    }
  }
}

}  // namespace counters::engine
