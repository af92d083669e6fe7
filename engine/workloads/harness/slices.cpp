#include "engine/workloads/harness/slices.hpp"

#include <unistd.h>

#include <sched.h>

#include "base/command_line.hpp"
#include "base/text.hpp"
#include "engine/metrics/span_figures.hpp"
#include "engine/process/redaction.hpp"
#include "engine/simulation/simulation.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kHarnessOutputBytes = 64 << 20;

/// In its first milliseconds, Go's monitor thread wakes every 20 us. Where the kernel puts it on
/// the benchmark's CPU, a slice takes a fifth longer, which a run of a second would never show.
void forbid_preempting_wake_ups(pid_t process) {
  const sched_param none{};
  if (sched_getscheduler(process) == SCHED_OTHER) sched_setscheduler(process, SCHED_BATCH, &none);
}

/// The harness's output has to be read, so it goes to our pipes, and is shown afterwards.
CommandSetting with_pipes(CommandSetting setting) {
  setting.output = -1;
  return setting;
}

}  // namespace

Slices::Slices(const CommandPlan& plan, const Place& place, const CommandSetting& setting,
               CoreChoice& choice)
    : plan_(plan),
      setting_(with_pipes(setting)),
      end_(std::chrono::steady_clock::now() + setting.lease_duration),
      shown_output_(setting.output),
      choice_(choice),
      narrow_(place),
      wide_(place),
      commands_(std::in_place, plan, place, setting_),
      clock_(kTaskClock) {}

HarnessTools Slices::tools_for(std::size_t side) {
  // The paths of all sides are of one length, as the length of its arguments moves a program's
  // stack.
  const Path folder = folder_.path() / fmt::format("{:02}", side);
  create_directory(folder);
  const auto ask = [this](const Launch& launch) {
    return execute(
        launch, quote_command(std::span(launch.arguments).subspan(1)),
        [&](const Launch& ready) { return commands_->launcher().execute(ready, [](pid_t) {}); });
  };
  const auto compile = [this](const Launch& launch) {
    return execute(launch, std::nullopt, [&](const Launch& ready) {
      return choice_.execute_freely(commands_->launcher(), ready);
    });
  };
  return {ask, compile, folder};
}

void Slices::move_to(const Place& narrow, const Place& wide, Nanoseconds waited) {
  narrow_ = narrow;
  wide_ = wide;
  setting_.lease_duration = end_ + waited - std::chrono::steady_clock::now();
  commands_.reset();
  commands_.emplace(plan_, narrow_, setting_);
}

Launcher::Execution Slices::execute(Launch launch, const std::optional<std::string>& what,
                                    const Start& start, std::size_t benchmarks) {
  using std::chrono::seconds;
  launch.output.clear();
  launch.kept_output_bytes = kHarnessOutputBytes;
  if (what) {
    // A timeout has to leave room for a hang on each side, and for the other benchmarks.
    const Nanoseconds first = plan_.spec.has_timeout() ? from_proto(plan_.spec.timeout()) / 4
                                                       : seconds(50 + 10 * benchmarks);
    const auto known = longest_.find(*what);
    const Nanoseconds longest = known == longest_.end() ? first : known->second;
    launch.patience = std::min(seconds(10) + 100 * longest,
                               known == longest_.end() ? first : std::max(first, 10 * longest));
  }
  Launcher::Execution execution = start(launch);
  const Nanoseconds took(execution.outcome.wall_ns);
  if (what && !execution.has_hung) longest_[*what] = std::max(longest_[*what], took);
  if (execution.outcome.status == 0) shortest_ = std::min(shortest_, took);
  if (shown_output_ >= 0) {
    std::ignore = write(shown_output_, execution.output.data(), execution.output.size());
    std::ignore = write(STDERR_FILENO, execution.error_tail.data(), execution.error_tail.size());
  }
  return execution;
}

Launch Slices::prepare(const Slice& slice) {
  commands_->prepare(slice.side);
  return harness(slice.side).slice(slice.benchmarks, slice.length);
}

// A command that only prints results takes as long as it likes, as any other command does.
std::optional<std::string> Slices::name_of(const Slice& slice) const {
  if (harness(slice.side).kind() == v1::PRINTED_RESULTS) return std::nullopt;
  return harness(slice.side).is_batched() ? "" : slice.benchmarks.front()->name;
}

std::vector<SliceResult> Slices::read(const Slice& slice, const Launcher::Execution& execution) {
  return harness(slice.side).read(slice.benchmarks, execution);
}

SliceOutcome Slices::try_out(const Slice& slice) {
  const Launcher::Execution execution = execute(
      prepare(slice), name_of(slice),
      [&](const Launch& ready) { return choice_.execute_freely(commands_->launcher(), ready); },
      slice.benchmarks.size());
  return {read(slice, execution), execution.outcome};
}

SliceOutcome Slices::count(const Slice& slice, ProcessCounter& counter, std::size_t pass) {
  const Launch launch = prepare(slice);
  const CountedExecution counted = count_execution(counter, pass, [&](const auto& before_exec) {
    return execute(launch, name_of(slice), [&](const Launch& ready) {
      return commands_->launcher().execute(ready, [&](pid_t process) {
        before_exec(process);
        if (slice.is_parallel) allow_cpus(process, wide_.cpus);
        if (slice.is_parallel && !harness(slice.side).is_batched())
          forbid_preempting_wake_ups(process);
      });
    });
  });
  v1::Evidence evidence = evidence_of(counted, choice_.has_server());
  if (counted.before_hz && counted.after_hz)
    evidence.set_frequency_hz((*counted.before_hz + *counted.after_hz) / 2);
  return {read(slice, counted.execution), counted.execution.outcome, evidence,
          event_figures(counted.reading)};
}

Simulation Slices::simulate(const Slice& slice) {
  Launch launch = prepare(slice);
  launch.output.clear();
  const SimulationOptions options{.patience = std::chrono::seconds(20) +
                                              100 * longest_[slice.benchmarks.front()->name]};
  Simulation pass =
      (can_translate(setting_.environment) ? simulate_with_translator : simulate_with_valgrind)(
          commands_->launcher(), launch, options);
  read(slice, {});  // It removes what the harness has left.
  return pass;
}

}  // namespace counters::engine
