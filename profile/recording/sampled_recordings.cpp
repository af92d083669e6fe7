#include <fmt/ranges.h>

#include "engine/host/system_files.hpp"
#include "engine/sampling/pace.hpp"
#include "engine/workloads/command/commands.hpp"
#include "profile/recording/recorders.hpp"
#include "profile/recording/warnings.hpp"
#include "profile/sampling/collector.hpp"
#include "profile/sampling/periods.hpp"
#include "profile/tracking/tracker.hpp"

namespace counters::profile {
namespace {

// With fewer rounds than this, a difference has to be very large to stand out among many paths. The
// default budget is stretched for them, up to kLongestBudget a side.
constexpr std::uint32_t kRoundsForPaths = 10;
constexpr std::chrono::seconds kLongestBudget{10};

Recording start_recording(const Sampler& sampler) {
  Recording recording;
  v1::Profile& outline = recording.outline;
  outline.set_metric("cpu-clock");
  outline.set_unit("ns");
  outline.set_source(v1::ESTIMATED);
  outline.set_scope(sampler.sees_kernel() ? v1::ALL : v1::USER);
  if (!sampler.sees_kernel()) {
    outline.set_no_wait_stacks(
        "only waits of over 20 ms may have a stack; for all, sysctl kernel.perf_event_paranoid=1");
  }
  return recording;
}

void add_losses(const Losses& losses, v1::Profile::Side& side) {
  side.set_lost_samples(side.lost_samples() + losses.records);
  side.set_throttles(side.throttles() + losses.throttles);
}

/// An interrupt may come late, once the program has entered the kernel.
Collector::Consume feeder(Tracker& tracker, const Sampler& sampler) {
  return [&tracker, sees_kernel = sampler.sees_kernel()](const Record& record) {
    if (sees_kernel || record.kind != Record::kKernelSample) tracker.add(record);
  };
}

/// The calling thread's CPUs, less those of `place` if any are left.
std::vector<int> cpus_beside(const engine::Place& place) {
  const engine::AffinityGuard own_cpus;
  engine::step_off(place.all());
  return engine::thread_cpus();
}

/// The CPU time of the thread that a moment on a CPU typically belongs to.
double typical_thread_ns(const Execution& execution) {
  double sum = 0, squares = 0;
  for (const ThreadTally& thread : execution.threads) {
    if (thread.process == 0) continue;  // It stands for many.
    sum += thread.running;
    squares += thread.running * thread.running;
  }
  return sum > 0 ? squares / sum : 0;
}

RuntimeSwitches switches_for(const v1::CommandSpec& spec, const engine::CommandSetting& setting) {
  std::string words;
  for (const v1::Command& command : spec.commands())
    words += fmt::format("{} ", fmt::join(command.arguments(), " "));
  return {setting.environment, words};
}

class CommandSampler {
 public:
  CommandSampler(const engine::CommandPlan& plan, const engine::Place& place,
                 const engine::CommandSetting& setting)
      : plan_(plan),
        free_cpus_(cpus_beside(place)),
        switches_(switches_for(plan.spec.command(), setting)),
        sampler_(place.cpus),
        recording_(start_recording(sampler_)),
        commands_(plan, place, setting, switches_.variables()) {
    recording_.reader->switches = switches_;
    for (const v1::Case& each : plan.cases())
      recording_.add_side(each.name()).set_command(parameter_of(each, "command"));
  }

  Recording record(const engine::ProgressSink& progress) && {
    engine::Schedule schedule = plan_.schedule();
    if (!plan_.spec.has_warmup()) schedule.warmup = 1;  // It also shows how often to sample.
    progress("warming up", 0);
    for (std::uint32_t round = 0; round < schedule.warmup; ++round) {
      const Periods periods = choice_.next();
      for (int side = 0; side < sides(); ++side) execute(side, periods, false);
    }
    engine::Schedule longest = schedule;
    if (!plan_.spec.has_budget()) {
      schedule.budget = engine::kCommandBudget * sides();
      longest.budget = sides() > 1 ? kLongestBudget * sides() : schedule.budget;
    }
    engine::Pace pace(schedule, sides(), engine::kFewestRounds);
    const engine::Pace limit(longest, sides(), engine::kFewestRounds);
    for (double rounds = 0;; ++rounds) {
      const double done = std::min(pace.share_done(rounds),
                                   std::max(rounds / kRoundsForPaths, limit.share_done(rounds)));
      if (done >= 1) break;
      progress("sampling", done);
      const Periods periods = choice_.next();
      for (const std::size_t side : pace.next_order())
        execute(static_cast<int>(side), periods, true);
    }
    for (int side = 0; side < sides(); ++side) {
      for (const v1::Warning& each :
           commands_.warnings(side, recording_.outline.sides(side).name()))
        warn(recording_.outline, each.code().c_str(), each.message());
    }
    return std::move(recording_);
  }

 private:
  int sides() const { return static_cast<int>(commands_.size()); }

  void execute(int side, const Periods& periods, bool is_kept) {
    const engine::Launch& launch = commands_.prepare(side);
    recording_.reader->folder = launch.directory;
    Tracker tracker(*recording_.reader, std::chrono::system_clock::now());
    Collector collector(sampler_.rings(), free_cpus_, feeder(tracker, sampler_));
    const engine::Launcher::Execution end =
        commands_.launcher().execute(launch, [&](pid_t process) {
          if (const int error = sampler_.attach(process, periods, Sampler::Start::kAtExec))
            report_refused_sampling(error);
        });
    collector.finish();
    const Losses losses = sampler_.detach();
    commands_.check(side, end);
    Execution execution = std::move(tracker).finish(0);
    execution.weight = static_cast<double>(periods.cpu_ns);
    execution.wall = static_cast<double>(end.outcome.wall_ns);
    choice_.note(typical_thread_ns(execution), execution.wall, execution.switches);
    if (!is_kept) return;
    commands_.keep(side, end);
    add_losses(losses, *recording_.outline.mutable_sides(side));
    recording_.add(side, execution);
  }

  const engine::CommandPlan& plan_;
  std::vector<int> free_cpus_;
  RuntimeSwitches switches_;
  Sampler sampler_;
  Recording recording_;
  engine::Commands commands_;
  PeriodChoice choice_{sampler_};
};

/// Looks for a moment at how often the process's threads leave their CPUs.
Periods periods_for(const engine::ObservedProcess& process, const Sampler& sampler) {
  constexpr std::chrono::milliseconds kLook(30);
  const auto switches = [&] {
    std::int64_t count = 0;
    for (const engine::Task& task : process.tasks()) {
      const auto status = engine::read_text(fmt::format("/proc/{}/status", task.thread));
      count += engine::find_number(status.value_or(""), "voluntary_ctxt_switches").value_or(0);
    }
    return count;
  };
  const std::int64_t before = switches();
  process.await_end(kLook);
  PeriodChoice choice(sampler);
  choice.note(0, static_cast<double>(Nanoseconds(kLook).count()),
              std::max<std::int64_t>(switches() - before, 0));
  return choice.next();
}

}  // namespace

Recording sample_commands(const engine::CommandPlan& plan, const engine::Place& place,
                          const engine::CommandSetting& setting,
                          const engine::ProgressSink& progress) {
  return CommandSampler(plan, place, setting).record(progress);
}

Recording sample_process(const engine::ObservedProcess& process,
                         const std::function<void()>& wait) {
  Sampler sampler(engine::read_cpus("/sys/devices/system/cpu/online"));
  Recording recording = start_recording(sampler);
  recording.outline.set_observed(true);
  v1::Profile::Side& side =
      recording.add_side(fmt::format("{} (pid {})", process.name(), process.id()));
  const Periods periods = periods_for(process, sampler);
  const engine::ObservedProcess::Attachment attachment = process.attach(
      [&](pid_t thread) { return sampler.attach(thread, periods, Sampler::Start::kOnEnable); },
      [&] { sampler.detach(); });
  for (const std::string& gap : attachment.gaps) warn(recording.outline, "threads-missed", gap);

  Tracker tracker(*recording.reader, process.started());
  const std::uint64_t began = monotonic_ns();
  sampler.set_enabled(true);
  Collector collector(sampler.rings(), engine::thread_cpus(), feeder(tracker, sampler),
                      [&] { tracker.adopt(attachment.tasks, began); });
  wait();
  sampler.set_enabled(false);
  const std::uint64_t ended = monotonic_ns();
  collector.finish();
  add_losses(sampler.detach(), side);
  Execution execution = std::move(tracker).finish(ended);
  execution.weight = static_cast<double>(periods.cpu_ns);
  execution.wall = static_cast<double>(ended - began);
  recording.add(0, execution);
  return recording;
}

}  // namespace counters::profile
