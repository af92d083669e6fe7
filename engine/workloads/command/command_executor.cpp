#include "engine/workloads/command/command_executor.hpp"

#include <sys/wait.h>

#include "engine/metrics/command_evidence.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kFirstOutputBytes = 4 << 20;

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

analysis::Figure waiting_figure(double wall_ns, double cpu_ns, bool has_several_cores) {
  analysis::Figure waiting =
      analysis::own_figure(kWaiting, std::max(wall_ns - cpu_ns, 0.0), v1::SOFTWARE);
  if (has_several_cores)
    waiting.note = "at least this much: threads that run side by side hide some";
  return waiting;
}

}  // namespace

CommandExecutor::CommandExecutor(const CommandPlan& plan, const Place& place,
                                 const CommandSetting& setting, CoreChoice& choice,
                                 const ProgressSink& progress, CheckOutputs check_outputs)
    : choice_(choice),
      has_several_cores_(place.cpus.size() > 1),
      check_outputs_(std::move(check_outputs)),
      first_outputs_(plan.spec.command().commands_size()),
      commands_(plan, place, setting,
                {fmt::format("COUNTERS_REGIONS_FD={}", launcher::regions_in_command()),
                 "COUNTERS_REGIONS_EVENTS=" + plan.events}),
      counter_(plan.events),
      passes_(plan, setting, commands_, progress) {
  while (sides_.size() < commands_.size()) sides_.push_back({RegionCases(plan.most_rounds)});
}

void CommandExecutor::adopt(std::vector<CountedExecution> trials) {
  has_adopted_ = !trials.empty();
  for (std::size_t index = 0; index < trials.size(); ++index)
    sides_[index].first = std::move(trials[index]);
}

CountedExecution CommandExecutor::execute_counted(std::size_t index, std::size_t pass) {
  Side& side = sides_[index];
  const auto began = std::chrono::steady_clock::now();
  const Launch& usual = commands_.prepare(index);
  std::optional<Launch> first;
  if (!side.first && !has_adopted_) first.emplace(usual).kept_output_bytes = kFirstOutputBytes;
  const Launch& launch = first ? *first : usual;
  CountedExecution counted = count_execution(counter_, pass, [&](const auto& before_exec) {
    return choice_.execute(commands_.launcher(), index, launch, before_exec);
  });
  commands_.check(index, counted.execution);
  side.lost_counters += counter_.lost_counters() ? 1 : 0;
  counted.whole = std::chrono::steady_clock::now() - began;
  return counted;
}

CountedExecution CommandExecutor::execute(std::size_t index, std::size_t pass) {
  Side& side = sides_[index];
  CountedExecution counted = has_adopted_ && side.first ? *std::exchange(side.first, std::nullopt)
                                                        : execute_counted(index, pass);
  const Launcher::Execution& execution = counted.execution;
  commands_.keep(index, execution);
  v1::Conditions& conditions = side.conditions;
  if (execution.wrote_output)
    conditions.set_wrote_output(conditions.wrote_output() || *execution.wrote_output);
  if (execution.wrote_errors)
    conditions.set_wrote_errors(conditions.wrote_errors() || *execution.wrote_errors);
  if (has_adopted_) return counted;
  has_repeated_ = has_repeated_ || side.first;
  if (!side.first) {
    first_outputs_[index] = std::exchange(counted.execution.output, {});
    side.first = counted;
    if (std::ranges::all_of(sides_, [](const Side& each) { return each.first.has_value(); }))
      check_outputs_(std::exchange(first_outputs_, {}));
  }
  if (!choice_.needs_more_cores()) return counted;
  NeedsMoreCores needs;
  if (!has_repeated_ && !choice_.was_confined()) {
    for (Side& each : sides_) needs.trials.push_back(each.first.value());
  }
  throw std::move(needs);
}

// Times, software events and evidence are the first pass's, as are cycles and instructions.
void CommandExecutor::add_other_passes(std::size_t index, SpanTotals& span,
                                       std::vector<EventRole>& roles) {
  for (std::size_t pass = 1; pass < counter_.passes(); ++pass) {
    const std::vector<analysis::Figure> more = event_figures(execute(index, pass).reading);
    for (std::size_t event = 0; event < more.size(); ++event) {
      if (span.events[event].value || !more[event].value) continue;
      span.events[event] = more[event];
      roles[event].is_counted = true;
    }
  }
}

Measurement CommandExecutor::sample(std::size_t index) {
  Side& side = sides_[index];
  CountedExecution first = execute(index, 0);
  passes_.note_execution(index, first.execution, first.whole);
  Measurement measurement{.evidence = evidence_of(first, choice_.has_server())};
  side.latest = std::move(first.execution);
  const launcher::Outcome& outcome = side.latest.outcome;
  std::vector<analysis::Figure> usage = usage_figures(outcome);
  SpanTotals span{.events = event_figures(first.reading),
                  .wall_ns = static_cast<double>(outcome.wall_ns),
                  .cpu_ns = first.reading.value(kTaskClock).value_or(cpu_ns_of(outcome)),
                  .user_ns = usage.front().value.value_or(0),
                  .faults = static_cast<double>(outcome.usage.minor_faults),
                  .system_ns = usage[1].value.value_or(0)};
  std::vector<EventRole> roles = event_roles(first.reading);
  add_other_passes(index, span, roles);
  if (side.roles.empty()) side.roles = std::move(roles);

  if (first.before_hz && first.after_hz) span.probed_hz = (*first.before_hz + *first.after_hz) / 2;
  measurement.figures = span_figures(span, side.roles, {});
  usage.insert(
      usage.begin() + 2,
      waiting_figure(span.wall_ns, std::max(span.cpu_ns, cpu_ns_of(outcome)), has_several_cores_));
  measurement.figures.insert(measurement.figures.begin() + 1, usage.begin(), usage.end());
  return measurement;
}

bool CommandExecutor::lacks_instructions() const {
  return std::ranges::any_of(sides_.front().roles, [](const EventRole& role) {
    return (role.event == kInstructions || role.event == kBranches) && !role.is_counted &&
           role.asked != v1::KERNEL;
  });
}

void CommandExecutor::on_warmed_up() {
  if (lacks_instructions()) passes_.count_if_quick();
}

void CommandExecutor::on_recorded(std::size_t index, v1::Sample& recorded) {
  const int status = sides_[index].latest.outcome.status;
  recorded.set_exit_status(WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
  sides_[index].regions.add(sides_[index].latest.regions, recorded);
}

void CommandExecutor::on_summarized(std::size_t index, v1::Case& summarized) {
  *summarized.mutable_conditions() = sides_[index].conditions;
  passes_.add_deciding_ipc(index, summarized);
}

void CommandExecutor::finish(v1::Run& run) {
  for (int index = 0; index < std::ssize(sides_); ++index) {
    Side& side = sides_[index];
    const std::string name = run.cases(index).name();
    v1::Case& measured = *run.mutable_cases(index);
    *measured.mutable_conditions() = side.conditions;
    measured.mutable_conditions()->set_parallel(choice_.is_parallel(index));
    commands_.add_conditions(index, measured);
    for (const v1::Warning& warning : commands_.warnings(index, name))
      *run.add_warnings() = warning;
    if (side.lost_counters > 0) {
      add_warning(run, "counters-lost",
                  fmt::format("{} lost its counters in {} executions, as a set-uid program does; "
                              "only what getrusage knows is reported for those",
                              name, side.lost_counters));
    }
    side.regions.finish(run.cases(index), run);
  }
}

void CommandExecutor::add_simulations(v1::Run& run, Nanoseconds budget) {
  if (lacks_instructions()) passes_.count_if_quick();  // Without a warm-up, they come only now.
  passes_.add_counts(run, budget);
}

}  // namespace counters::engine
