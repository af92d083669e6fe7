#include "profile/doubts.hpp"

#include <fmt/format.h>

#include "profile/recording/warnings.hpp"

namespace counters::profile {
namespace {

constexpr std::uint64_t kFewestSamplesAnExecution = 10;
constexpr std::uint64_t kPartWorthAWarning = 10;  // One in so many samples.

void warn_of_sampling(const v1::Profile::Side& side, const v1::Profile::Cost& total,
                      v1::Profile& profile) {
  const std::uint64_t samples = total.samples();
  if (side.lost_samples() > 0) {
    warn(profile, "samples-lost",
         fmt::format(
             "{} lost {} samples beside the {} that were kept, as they were not read in "
             "time, so its costs are too low; leave counterctl a free CPU, or raise ulimit -l",
             side.name(), side.lost_samples(), samples));
  }
  if (side.throttles() > 0) {
    warn(profile, "sampling-throttled",
         fmt::format("the kernel suspended the sampling of {} {} times, so its costs are too low; "
                     "raise kernel.perf_event_max_sample_rate",
                     side.name(), side.throttles()));
  }
  if (!profile.observed() && samples < kFewestSamplesAnExecution * side.executions() &&
      side.idle() < 0.9 * total.value()) {
    warn(profile, "too-short",
         fmt::format("{} gave under {} samples an execution, so its costs are too low and its "
                     "start is missed; give it more work, or use --simulate",
                     side.name(), kFewestSamplesAnExecution));
  }
  if (side.cut_stacks() * kPartWorthAWarning > samples) {
    warn(profile, "stacks-cut",
         fmt::format("{} of the {} stacks of {} are cut, so the inclusive costs of outer functions "
                     "are too low; they are deeper than {}K, pass code that has neither unwind "
                     "tables nor frame pointers, or switch to another stack",
                     side.cut_stacks(), samples, side.name(), kStackBytes >> 10));
  }
}

void warn_of_unnamed_code(const std::deque<Row>& rows, v1::Profile& profile) {
  const auto row = std::ranges::find(rows, kAnonymousCode, &Row::name);
  for (int side = 0; row != rows.end() && side < profile.sides_size(); ++side) {
    if (row->sides[side].cost_samples.samples * kPartWorthAWarning <=
        profile.total().costs(side).samples())
      continue;
    warn(profile, "no-perf-map",
         "generated code has names only from /tmp/perf-PID.map; start Node with --perf-basic-prof "
         "or Python with -X perf, or ask a JVM with jcmd PID Compiler.perfmap");
  }
}

void warn_of_unsampled_time(const Recording& recording, v1::Profile& profile) {
  constexpr double kShareWorthAWarning = 0.25;
  for (int side = 0; side < profile.sides_size() && profile.warnings().empty(); ++side) {
    const RecordedSide& own = recording.sides[side];
    if (own.not_sampled.sum() <= kShareWorthAWarning * (own.wall.sum() + own.overlap.sum()))
      continue;
    warn(
        profile, "not-sampled",
        fmt::format(
            "much of the CPU time of {} has no samples, so its costs are too low; it is spent {}in "
            "threads or processes that live for about a millisecond{}",
            profile.sides(side).name(), profile.scope() == v1::USER ? "in the kernel, or " : "",
            profile.observed() ? "" : ", which --simulate counts"));
  }
}

}  // namespace

void add_doubts(const Recording& recording, const std::deque<Row>& rows, const Options& options,
                v1::Profile& profile) {
  for (int side = 0; side < profile.sides_size() && !recording.is_exact(); ++side)
    warn_of_sampling(profile.sides(side), profile.total().costs(side), profile);
  if (!recording.is_exact()) warn_of_unsampled_time(recording, profile);
  for (const auto& [key, module] : recording.reader->modules) {
    if (module.is_file() && module.file() == nullptr && !module.functions().empty())
      warn(profile, "unreadable-module",
           module.path() + " is gone or unreadable, so it has no names");
  }
  for (const std::string& refusal : recording.reader->refused_maps)
    warn(profile, "perf-map-refused", refusal + ", so its names are not used");
  warn_of_unnamed_code(rows, profile);
  if (profile.functions().empty() && !options.function.empty()) {
    warn(profile, "no-such-function",
         fmt::format("no function with a cost has '{}' in its name; it may have been inlined in a "
                     "build without -g",
                     options.function));
  } else if (options.shows_lines && profile.lines().empty()) {
    warn(profile, "no-lines", "no sample has a source line; build with -g");
  }
}

}  // namespace counters::profile
