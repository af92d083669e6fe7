#include "engine/workloads/harness/harness_run.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/compare/parts.hpp"
#include "base/failure.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/recognition.hpp"
#include "engine/sampling/run_record.hpp"
#include "engine/workloads/harness/iteration_counts.hpp"
#include "engine/workloads/harness/slice_sampler.hpp"
#include "engine/workloads/harness/slice_sizes.hpp"
#include "engine/workloads/harness/track_cases.hpp"
#include "engine/workloads/harness/track_list.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {

HarnessRun::HarnessRun(const CommandPlan& plan, HeldCores& cores, CoreChoice& choice,
                       const CommandSetting& setting, const ProgressSink& progress)
    : plan_(plan),
      cores_(cores),
      choice_(choice),
      setting_(setting),
      progress_(progress),
      slices_(plan, choice.take_place(), setting, choice) {}

bool HarnessRun::list_by_program() {
  const v1::Harness asked = plan_.spec.command().harness().kind();
  std::vector<std::unique_ptr<Harness>> harnesses(slices_.commands().size());
  for (std::size_t side = 0; side < harnesses.size(); ++side) {
    const Launch& command = slices_.commands().prepare(side);
    const v1::Harness kind = asked == v1::HARNESS_UNSPECIFIED ? recognise_harness(command) : asked;
    if (kind == v1::NO_HARNESS) return false;  // It may be a script around a harness.
    harnesses[side] = make_harness(kind, command, slices_.tools_for(side));
  }
  if (list(std::move(harnesses))) return true;
  if (asked == v1::HARNESS_UNSPECIFIED && !slices_.harness(0).expects_benchmarks()) return false;
  throw Failure(Failure::kWorkload,
                "{} lists no benchmarks; check its filter, or time the process with --harness none",
                slices_.commands().launch(0).display);
}

bool HarnessRun::list_by_output(const std::vector<std::string>& outputs) {
  selection_.clear_shards();  // The other shards have found no harness, and measure nothing.
  std::vector<std::unique_ptr<Harness>> harnesses;
  for (std::size_t side = 0; side < outputs.size(); ++side) {
    const Launch& command = slices_.commands().prepare(side);
    if (harnesses.emplace_back(harness_by_output(command, outputs[side], slices_.tools_for(side))))
      continue;
    throw Failure(Failure::kWorkload,
                  "{} reports no benchmarks, but another command does; to time the processes, add "
                  "--harness none",
                  command.display);
  }
  return list(std::move(harnesses));
}

bool HarnessRun::list(std::vector<std::unique_ptr<Harness>> harnesses) {
  slices_.adopt(std::move(harnesses));
  for (std::size_t side = 0; side < slices_.sides(); ++side) {
    progress_("listing the benchmarks of " + slices_.commands().launch(side).display, 0);
    listed_.push_back(slices_.harness(side).list());
  }
  return !std::ranges::all_of(listed_, &std::vector<Benchmark>::empty);
}

void HarnessRun::sample(Tracks& tracks, const v1::CompareSpec& verdicts, v1::Run& run) {
  const v1::RunSpec& spec = plan_.spec;
  const auto benchmarks = static_cast<std::uint32_t>(tracks.size());
  check_repetitions(spec, plan_.events,
                    std::size_t{plan_.suite_size} * benchmarks * slices_.sides());
  SliceSchedule schedule{.most_rounds = std::max(plan_.most_rounds / benchmarks, kFewestRounds)};
  if (spec.has_repeat()) schedule.repeat = spec.repeat();
  if (spec.has_budget()) schedule.budget = from_proto(spec.budget());
  const bool are_counts_deciding = counts_decide(plan_, tracks);
  if (slices_.sides() > 1 && (!are_counts_deciding || is_quotient(verdicts.metric())))
    schedule.verdicts = verdicts;
  if (schedule.verdicts && are_counts_deciding) schedule.verdicts->set_metric(kWallTime);
  // No sample bears on the verdict, so the times only get a brief look.
  if (!schedule.verdicts && are_counts_deciding) schedule.budget = std::chrono::seconds(1);

  const auto began = std::chrono::steady_clock::now();
  const SamplingOutcome outcome = sample_slices(tracks, slices_, schedule, progress_);
  const Nanoseconds sampled = std::chrono::steady_clock::now() - began;
  Nanoseconds allowed = std::max<Nanoseconds>(std::chrono::seconds(3),
                                              slices_.sides() > 1 ? sampled / 20 : 2 * sampled);
  if (are_counts_deciding)
    allowed = spec.has_budget() ? from_proto(spec.budget())
                                : std::chrono::seconds(std::max(10U, benchmarks));
  add_iteration_counts(tracks, slices_, plan_, setting_, verdicts, allowed, progress_);
  add_track_cases(tracks, slices_, plan_, run);
  if (run.cases().empty())
    throw Failure(Failure::kWorkload, "the harness has none of the benchmarks that it listed");
  warn_of_sampling(outcome, run);
}

v1::Run HarnessRun::measure() && {
  std::vector<std::string> names;
  Tracks tracks = make_tracks(std::move(listed_), selection_, slices_, progress_, names);
  if (choice_.is_open() && std::ranges::any_of(tracks, &Track::is_parallel)) {
    progress_("waiting for more cores, as a benchmark uses several", 0);
    const Place& wide = cores_.wide();
    slices_.move_to(cores_.narrow(), wide, cores_.waited());
  }
  for (Track& track : tracks) {
    progress_("sizing the slices of " + track.name, 0);
    size_slices(track, slices_, !plan_.spec.command().harness().has_slice());
  }
  v1::Run run = begin_run(plan_.spec, {}, slices_.place(false));
  if (selection_.shards() > 1) {
    run.mutable_spec()->mutable_command()->mutable_harness()->set_listing(
        id_from(fmt::format("{}", fmt::join(names, "\n"))));
  }
  if (tracks.empty()) return run;  // There are more shards than benchmarks.
  v1::CompareSpec verdicts = plan_.spec.command().compare();
  const std::size_t found = std::ranges::count_if(tracks, [](const Track& track) {
    return track.lanes.front().trial.state != SliceResult::kUnknown;
  });
  verdicts.set_suite_size(plan_.suite_size *
                          static_cast<std::uint32_t>(std::max(names.size(), found)));
  verdicts.set_brief(true);
  if (setting_.checks_clock) warn_of_clock(settle_clock(plan_.spec, clock_block_for(run)), run);
  if (run.state() == v1::DONE) sample(tracks, verdicts, run);
  if (run.state() != v1::DONE) return run;
  fail_for_benchmarks(run);
  if (!plan_.spec.command().has_compare()) return run;
  *run.mutable_spec()->mutable_command()->mutable_compare() = verdicts;
  std::vector<std::string> sides;
  for (const v1::Case& command : plan_.cases()) sides.push_back(command.name());
  *run.mutable_comparison() = analysis::compare_run(run, sides);
  *run.mutable_warnings() = run.comparison().warnings();
  return run;
}

}  // namespace counters::engine
