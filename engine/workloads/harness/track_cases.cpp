#include "engine/workloads/harness/track_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/compare/benchmarks.hpp"
#include "base/command_line.hpp"
#include "base/text.hpp"
#include "engine/process/redaction.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

constexpr std::size_t kLongestBenchmarkName = 280;

void describe_lane(const Track& track, const v1::Case& command, Slices& slices,
                   const CommandPlan& plan, Lane& lane) {
  constexpr double kSlicesToProfile = 50;
  v1::Case& own = lane.recorded;
  const Launch& launch = slices.commands().launch(lane.side);
  if (lane.benchmark.failure) {
    own.Clear();
    own.set_failure(shortened(printable(redacted_tail(*lane.benchmark.failure, launch.environment,
                                                      launch.chosen_variables)),
                              400));
  }
  if (own.metrics().empty()) own.clear_samples();  // Its partner failed.
  own.MergeFrom(command);
  const std::string name = shortened(track.name, kLongestBenchmarkName);
  own.set_benchmark(
      plan.suite_size > 1 ? shortened(plan.spec.command().benchmark(), 200) + "/" + name : name);
  own.set_name(track.is_compared ? command.name() + "/" + name : own.benchmark());
  own.set_key(command.key() + "/" + track.name);
  const Harness& harness = slices.harness(lane.side);
  own.set_harness(harness.kind());
  const double iterations =
      kSlicesToProfile * static_cast<double>(lane.length.iterations.value_or(1));
  const std::vector<std::string> alone =
      harness.alone(lane.benchmark, lane.length.iterations > 1U ? std::uint64_t(iterations) : 1);
  if (!alone.empty()) own.set_selection(quote_command(alone));
  const std::vector<int>& cpus = slices.place(track.is_parallel).cpus;
  own.mutable_cpus()->Add(cpus.begin(), cpus.end());
  own.mutable_conditions()->set_parallel(cpus.size() > 1 && own.conditions().automatic_cores());
  (*own.mutable_parameters())["cores"] = std::to_string(cpus.size());
}

/// Over the benchmarks that every build has figures for.
void add_build_cases(Tracks& tracks, std::vector<v1::Case> commands, const Place& place,
                     v1::Run& run) {
  for (v1::Case& command : commands) {
    std::vector<const v1::Case*> benchmarks;
    for (Track& track : tracks) {
      const std::vector<v1::Case*> cases = track.live_cases();
      if (cases.size() == commands.size()) benchmarks.push_back(cases[command.side()]);
    }
    analysis::sum_up_benchmarks(benchmarks, command);
    command.set_key(command.key() + "/geometric mean");
    command.mutable_cpus()->Add(place.cpus.begin(), place.cpus.end());
    *run.add_cases() = std::move(command);
  }
}

void warn_of_fixed_figures(v1::Run& run) {
  const auto is_fixed = [](const v1::Case& each) {
    const std::vector<double> times = kept_values(each, kWallTime);
    return each.harness() == v1::PRINTED_RESULTS && times.size() > 2 &&
           std::ranges::min(times) == std::ranges::max(times);
  };
  if (run.cases().empty() || !std::ranges::all_of(run.cases(), is_fixed)) return;
  add_warning(run, "figures-fixed",
              "the same times were printed in every execution; if the command only copies them "
              "from a file, add --harness none to time it");
}

}  // namespace

void add_track_cases(Tracks& tracks, Slices& slices, const CommandPlan& plan, v1::Run& run) {
  std::vector<v1::Case> commands = plan.cases();
  for (v1::Case& command : commands) slices.commands().add_conditions(command.side(), command);
  if (plan.spec.command().has_builds()) add_build_cases(tracks, commands, slices.place(false), run);
  for (Track& track : tracks) {
    for (Lane& lane : track.lanes) {
      if (lane.trial.state == SliceResult::kUnknown) continue;
      describe_lane(track, commands[lane.side], slices, plan, lane);
      *run.add_cases() = std::move(lane.recorded);
    }
  }
  warn_of_fixed_figures(run);
}

void fail_for_benchmarks(v1::Run& run) {
  const v1::Case* first = nullptr;
  std::set<std::string> failed;
  for (const v1::Case& each : run.cases()) {
    if (!each.has_failure() || was_skipped(each)) continue;
    failed.insert(each.benchmark());
    if (first == nullptr) first = &each;
  }
  if (first == nullptr || run.spec().command().ignore_failure()) return;
  run.set_state(v1::FAILED);
  run.mutable_error()->set_code(v1::Error::WORKLOAD);
  run.mutable_error()->set_message(fmt::format(
      "{}{} {}",
      failed.size() > 1 ? fmt::format("{} benchmarks have no figures. The first, ", failed.size())
                        : "",
      first->name(), first->failure()));
}

}  // namespace counters::engine
