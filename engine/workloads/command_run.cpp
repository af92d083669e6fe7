// Measures one command or compares several, from their set-up to their clean-up.
#include "analysis/compare/parts.hpp"
#include "analysis/evidence/plausibility.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/recognition.hpp"
#include "engine/process/redaction.hpp"
#include "engine/sampling/run_record.hpp"
#include "engine/workloads/command/command_executor.hpp"
#include "engine/workloads/command/fixture.hpp"
#include "engine/workloads/harness/harness_run.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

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

/// Ends the timing of commands that have turned out to report benchmarks of their own.
struct PrintedResults {
  std::vector<std::string> outputs;  ///< Of each side.
};

/// One run of one plan, which starts again if its commands turn out to need more cores.
class CommandRun {
 public:
  CommandRun(const CommandPlan& plan, HeldCores& cores, const CommandSetting& setting,
             const ProgressSink& progress)
      : plan_(plan),
        cores_(cores),
        setting_(setting),
        progress_(progress),
        schedule_(plan.schedule()),
        place_(cores.narrow()),
        end_(Clock::now() - cores.waited() + setting.lease_duration) {}

  v1::Run measure() && {
    std::optional<v1::Error> error;
    try {
      fixture_.set_up(place_, choice_, progress_);
      measure_as_they_are();
    } catch (const Failure& failure) {
      error = to_error(failure);
    }
    if (error) {
      // A simulation that was cut short leaves the times, which were complete.
      if (!is_timed_) begin();
      run_.set_state(v1::FAILED);
      *run_.mutable_error() = *error;
    }
    fixture_.clean_up(place_, time_left(), run_);
    if (run_.has_comparison())  // A harness's, which has yet to hear of the clean-up.
      *run_.mutable_comparison()->mutable_warnings() = run_.warnings();
    else if (plan_.spec.command().has_compare() && run_.state() == v1::DONE &&
             !run_.cases().empty())
      *run_.mutable_comparison() = analysis::compare_run(run_);
    if (run_.has_comparison()) {
      run_.mutable_comparison()->set_id(setting_.run_id);
      *run_.mutable_warnings() = run_.comparison().warnings();
    }
    return std::move(run_);
  }

 private:
  using Clock = std::chrono::steady_clock;

  Nanoseconds time_left() const { return end_ + cores_.waited() - Clock::now(); }

  void begin() {
    std::vector<v1::Case> cases = plan_.cases();
    for (v1::Case& each : cases)
      (*each.mutable_parameters())["cores"] = std::to_string(place_.cpus.size());
    run_ = begin_run(plan_.spec, std::move(cases), place_);
  }

  CommandSetting setting_now() const {
    CommandSetting setting = setting_;
    setting.lease_duration = time_left();
    return setting;
  }

  /// Measures the commands as harnesses if `list` finds their benchmarks.
  bool try_harnesses(const std::function<bool(HarnessRun&)>& list) {
    HarnessRun harnesses(plan_, cores_, choice_, setting_now(), progress_);
    if (!list(harnesses)) return false;
    run_ = std::move(harnesses).measure();
    return true;
  }

  /// A harness picks its own number of iterations, so the time of its process would mean nothing.
  void measure_as_they_are() {
    if (may_be_harness(plan_.spec.command(), setting_) &&
        try_harnesses(&HarnessRun::list_by_program))
      return;
    if (plan_.spec.command().harness().shard() > 0) {  // The first shard measures all of it.
      run_ = begin_run(plan_.spec, {}, place_);
      return;
    }
    try {
      while (!try_to_measure())
        schedule_.warmup -= std::min(schedule_.warmup, 1U);  // The first attempt was one.
    } catch (const PrintedResults& printed) {
      if (try_harnesses([&](HarnessRun& run) { return run.list_by_output(printed.outputs); }))
        return;
      throw Failure(Failure::kWorkload,
                    "the command prints a harness's table, but no results that can be read; name "
                    "the harness with --harness, or time the process with --harness none");
    }
  }

  void check_outputs(const std::vector<std::string>& outputs) const {
    const v1::CommandSpec& spec = plan_.spec.command();
    std::optional<std::string> damage;
    const auto has_results = [&](const std::string& output) {
      return has_printed_results(output, &damage);
    };
    if (spec.harness().kind() == v1::NO_HARNESS) return;
    const bool prints = std::ranges::any_of(outputs, has_results);
    if ((prints || (damage && spec.has_compare())) && !share_result_file(spec)) {
      if (prints) throw PrintedResults{outputs};
      throw Failure(Failure::kWorkload,
                    "the command seems to print benchmark results, but they cannot be read ({}); "
                    "name its harness with --harness, or time the process with --harness none",
                    redacted_tail(*damage, setting_.environment,
                                  {spec.variables().begin(), spec.variables().end()}));
    }
    plan_.refuse_harness_options();
  }

  /// Whether the trial is worth keeping as a sample, since it took long.
  bool is_long(const std::vector<CountedExecution>& trials) const {
    return schedule_.spares_long_samples && schedule_.is_warmup_optional && !trials.empty() &&
           Nanoseconds(trials.front().execution.outcome.wall_ns) >= kLongSample;
  }

  /// False if it has to start again.
  bool try_to_measure() {
    if (choice_.needs_more_cores()) progress_("waiting for more cores, as it uses several", 0);
    place_ = choice_.take_place();
    fixture_.move_to(place_);
    begin();
    const CommandSetting setting = setting_now();
    CommandExecutor executor(plan_, place_, setting, choice_, progress_,
                             [this](const auto& outputs) { check_outputs(outputs); });
    executor.adopt(std::exchange(trials_, {}));
    if (setting_.checks_clock) {
      progress_("waiting for a steady clock", 0);
      warn_of_clock(settle_clock(plan_.spec, clock_block_for(run_)), run_);
    }
    if (run_.state() != v1::DONE) return true;
    try {
      sample(executor);
    } catch (NeedsMoreCores& needs) {
      // Without a warm-up the user wants the very first execution, which may find its work undone.
      if (schedule_.warmup == 0 || is_long(needs.trials)) trials_ = std::move(needs.trials);
      has_lost_first_ = schedule_.warmup == 0 && trials_.empty();
      return false;
    } catch (const FirstWasCold&) {
      schedule_.is_warmup_optional = false;
      return false;
    }
    if (has_lost_first_) {
      add_warning(run_, "started-again",
                  "the first executions had too few cores, and are not in the figures; "
                  "to measure the very first, add --cores or --exclusive");
    }
    warn_of_isolation(place_, run_);
    executor.finish(run_);
    analysis::flag_impossible_counts(run_);
    is_timed_ = true;
    if (run_.state() == v1::DONE) executor.add_simulations(run_, schedule_.budget);
    return true;
  }

  void sample(CommandExecutor& executor) {
    Surroundings surroundings("/", place_.cpus, place_.siblings);
    std::vector<v1::Case*> cases;
    for (v1::Case& each : *run_.mutable_cases()) cases.push_back(&each);
    Schedule schedule = schedule_;
    v1::CompareSpec timing = plan_.spec.command().compare();
    if (comes_from_passes(timing.metric(), plan_.spec, setting_.environment)) {
      // No sample bears on the verdict, so the times only get a brief look.
      timing.set_metric(kWallTime);
      timing.clear_fail_above();
      if (!plan_.spec.has_budget())
        schedule.budget = std::max<Nanoseconds>(kCommandBudget, schedule.budget / 6);
    }
    // The simulations take far longer than the times, and are wasted without a verdict.
    if (plan_.spec.simulate() && timing.metric() == kIpc && !plan_.spec.has_budget())
      schedule.budget *= 4;
    const SamplingOutcome outcome =
        cases.size() > 1 ? take_pairs(cases, executor, surroundings, schedule, timing, progress_)
                         : take_samples(cases, executor, surroundings, schedule, progress_);
    warn_of_sampling(outcome, run_);
    if (outcome.were_long && schedule.is_warmup_optional && outcome.next_round > 1) {
      add_warning(run_, "long-command",
                  fmt::format("it takes long, so its {} samples had no warm-up; for more "
                              "executions, give -r or --warmup",
                              outcome.next_round));
    }
  }

  const CommandPlan& plan_;
  HeldCores& cores_;
  const CommandSetting& setting_;
  const ProgressSink& progress_;
  Schedule schedule_;
  Place place_;
  Clock::time_point end_;  ///< Without the wait for more cores.
  CoreChoice choice_{plan_, cores_, setting_};
  Fixture fixture_{plan_, setting_};
  v1::Run run_;
  std::vector<CountedExecution> trials_;
  bool is_timed_ = false, has_lost_first_ = false;
};

}  // namespace

v1::Run CommandPlan::measure(HeldCores& cores, const CommandSetting& setting,
                             const ProgressSink& progress) const {
  return CommandRun(*this, cores, setting, progress).measure();
}

}  // namespace counters::engine
