#include "engine/command_run.hpp"

#include <random>

#include "analysis/comparison.hpp"
#include "command_executor.hpp"
#include "proto/runs.hpp"
#include "run_record.hpp"
#include "spec_checks.hpp"
#include "suite_run.hpp"

namespace counters::engine {
namespace {

constexpr std::chrono::seconds kCommandBudget{2};
constexpr std::chrono::seconds kComparisonBudget{10};  // For each command but the first.
constexpr std::chrono::seconds kBuildBudget{3};

Schedule command_schedule(const CommandPlan& plan) {
  const v1::RunSpec& spec = plan.spec;
  const int commands = spec.command().commands_size();
  Schedule schedule{.budget = commands > 1 ? kComparisonBudget * (commands - 1) : kCommandBudget,
                    .most_rounds = std::min(kMaxRepeat, plan.most_rounds),
                    .warmup = spec.has_warmup() ? spec.warmup() : 1,
                    .seed = std::random_device()()};
  if (spec.command().has_builds() && commands > 1) {
    schedule.budget = kBuildBudget * commands;
    schedule.least_share = 1.0 / 3;  // A verdict against the first is too little for a ranking.
  }
  if (spec.has_repeat()) schedule.repeat = spec.repeat();
  if (spec.has_budget()) schedule.budget = from_proto(spec.budget());
  return schedule;
}

void warn_of_isolation(const Place& place, v1::Run& run) {
  const std::vector<int> isolated = read_cpus("/sys/devices/system/cpu/isolated");
  if (place.cpus.size() == 1 ||
      std::ranges::find_first_of(place.cpus, isolated) == place.cpus.end()) {
    return;
  }
  add_warning(run, "isolated-cpus",
              "the kernel does not spread threads over isolated CPUs, so the command may use only "
              "one of its cores unless it pins its threads");
}

void suggest_simulation(v1::Run& run) {
  for (v1::Case& each : *run.mutable_cases()) {
    const std::string reason = metric_of(each, kInstructions).reason();
    for (const char* name : {kInstructions, kIpc}) {
      if (reason.empty() || metric_of(each, name).reason() != reason) continue;
      (*each.mutable_metrics())[name].set_reason(reason + "; or add --simulate");
    }
  }
}

void sample_commands(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
                     const ProgressSink& progress, v1::Run& run, bool& is_timed) {
  Surroundings surroundings("/", place.cpus, place.siblings);
  CommandExecutor executor(plan, place, setting, progress);
  progress("waiting for a steady clock", 0);
  warn_of_clock(settle_clock(plan.spec), run);
  if (run.state() != v1::DONE) return;

  std::vector<v1::Case*> cases;
  for (v1::Case& each : *run.mutable_cases()) cases.push_back(&each);
  const v1::CommandSpec& workload = plan.spec.command();
  Schedule schedule = command_schedule(plan);
  v1::CompareSpec timing = workload.compare();
  if (plan.spec.simulate() && timing.metric() == kInstructions) {
    // No sample bears on the verdict, so the times only get a brief look.
    timing.set_metric(kWallTime);
    timing.clear_fail_above();
    if (!plan.spec.has_budget())
      schedule.budget = std::max<Nanoseconds>(kCommandBudget, schedule.budget / 6);
  }
  const SamplingOutcome outcome =
      cases.size() > 1 ? take_pairs(cases, executor, surroundings, schedule, timing, progress)
                       : take_samples(cases, executor, surroundings, schedule, progress);
  warn_of_unsteadiness(outcome.kept_disturbances, run);
  warn_of_isolation(place, run);
  executor.finish(run);
  is_timed = true;
  if (!plan.spec.simulate()) suggest_simulation(run);
  if (plan.spec.simulate() && run.state() == v1::DONE) executor.add_simulations(run, progress);
  if (workload.has_compare() && run.state() == v1::DONE) {
    *run.mutable_comparison() = analysis::compare_cases(run);
    run.mutable_comparison()->set_id(setting.run_id);
    *run.mutable_warnings() = run.comparison().warnings();
  }
}

}  // namespace

v1::Run measure_commands(const v1::RunSpec& spec, const Place& place, const CommandSetting& setting,
                         const ProgressSink& progress) {
  return spec.has_suite() ? measure_suite(SuitePlan(spec), place, setting, progress)
                          : measure_plan(CommandPlan(spec), place, setting, progress);
}

v1::Run measure_plan(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
                     const ProgressSink& progress) {
  std::vector<v1::Case> cases = plan.cases();
  for (v1::Case& each : cases)
    (*each.mutable_parameters())["cores"] = std::to_string(place.cpus.size());
  const v1::Run empty = begin_run(plan.spec, std::move(cases), place);
  v1::Run run = empty;
  v1::Error error;
  bool is_timed = false;
  try {
    sample_commands(plan, place, setting, progress, run, is_timed);
    return run;
  } catch (const CommandFailure& failure) {
    error = failure.error;
  } catch (const Failure& failure) {
    error = to_error(failure);
  }
  // A simulation that was cut short leaves the times, which were complete.
  if (!is_timed) run = empty;
  run.set_state(v1::FAILED);
  *run.mutable_error() = error;
  return run;
}

}  // namespace counters::engine
