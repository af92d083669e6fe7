#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/html/plots/plots.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kMostClockPoints = 2500;
constexpr std::size_t kMostNamedStages = 16;

struct TakenSample {
  const v1::Case* of;
  const v1::Sample* sample;
};

/// Cases that were measured interleaved, round by round: a sum's variants at one size, or a
/// benchmark's sides.
struct Stage {
  std::string name;
  std::vector<TakenSample> samples;
};

std::vector<Stage> stages_of(const v1::Run& run) {
  std::map<std::string, std::string> benchmarks;
  for (const v1::Comparison::Row* row : deciding_rows(run.comparison())) {
    benchmarks[row->base_case()] = benchmarks[row->new_case()] = row->name();
  }
  std::vector<Stage> stages;
  for (const v1::Case& each : run.cases()) {
    if (is_region(each) || each.samples().empty()) continue;
    std::string name = benchmarks.try_emplace(each.name(), each.name()).first->second;
    if (run.spec().has_sum()) name = each.name().substr(each.name().rfind('/') + 1);
    if (run.spec().has_command() && !has_harness(run)) name.clear();
    if (stages.empty() || stages.back().name != name) stages.push_back({name, {}});
    for (const v1::Sample& sample : each.samples())
      stages.back().samples.push_back({&each, &sample});
  }
  for (Stage& stage : stages) {
    std::ranges::stable_sort(stage.samples, {},
                             [](const TakenSample& taken) { return taken.sample->round(); });
  }
  return stages;
}

/// The positions and clock speeds of either the kept or the set-aside samples, where the speed is
/// known.
struct ClockTrace {
  std::vector<std::size_t> positions;
  std::vector<double> speeds;
};

ClockTrace clock_trace(const std::vector<TakenSample>& all, bool is_set_aside) {
  ClockTrace trace;
  for (std::size_t at = 0; at < all.size(); ++at) {
    const v1::Sample& sample = *all[at].sample;
    if (sample.has_set_aside() != is_set_aside || !(sample.evidence().frequency_hz() > 0)) continue;
    trace.positions.push_back(at);
    trace.speeds.push_back(sample.evidence().frequency_hz());
  }
  return trace;
}

Json trace_json(const ClockTrace& trace, const std::vector<TakenSample>& all) {
  Json points = Json::array();
  const std::size_t most = share_of_marks(trace.speeds.size(), all.size(), kMostClockPoints);
  for (const std::size_t at : envelope_indices(trace.speeds, most)) {
    const TakenSample& taken = all[trace.positions[at]];
    points.push_back({{"x", trace.positions[at] + 1},
                      {"y", std::round(trace.speeds[at])},
                      {"name", shortened(taken.of->name(), 200)}});
    if (taken.sample->has_set_aside()) points.back()["reason"] = taken.sample->set_aside();
  }
  return points;
}

/// Counts the set-aside samples by cause. A sample's reason has the form `cause: details`.
std::string set_aside_summary(const std::vector<TakenSample>& all) {
  std::map<std::string, std::size_t> causes;
  std::size_t total = 0;
  for (const TakenSample& taken : all) {
    if (!taken.sample->has_set_aside()) continue;
    ++causes[taken.sample->set_aside().substr(0, taken.sample->set_aside().find(':'))];
    ++total;
  }
  if (total == 0) return fmt::format("Of {}, none was set aside.", counted(all.size(), "sample"));
  std::vector<std::string> parts;
  parts.reserve(causes.size());
  for (const auto& [cause, count] : causes) parts.push_back(fmt::format("{} ({})", cause, count));
  return fmt::format("{} of {} set aside: {}.", views::grouped(static_cast<double>(total)),
                     counted(all.size(), "sample"), fmt::join(parts, ", "));
}

}  // namespace

PlotSection clock_section(const v1::Run& run) {
  const std::vector<Stage> stages = stages_of(run);
  std::vector<TakenSample> all;
  Json starts = Json::array();
  for (const Stage& stage : stages) {
    if (stages.size() > 1 && stages.size() <= kMostNamedStages) {
      starts.push_back({{"x", all.size() + 1}, {"name", stage.name}});
    }
    all.insert(all.end(), stage.samples.begin(), stage.samples.end());
  }
  const ClockTrace kept = clock_trace(all, false);
  const ClockTrace set_aside = clock_trace(all, true);
  const ClockTrace& main = kept.speeds.empty() ? set_aside : kept;
  if (main.speeds.empty()) return {};

  const auto is_counted = [](const TakenSample& taken) {
    const v1::Source source = metric_of(*taken.of, kFrequency).source();
    return source == v1::HARDWARE || source == v1::SCALED;
  };
  const v1::Source source = std::ranges::all_of(all, is_counted)
                                ? metric_of(*all[0].of, kFrequency).source()
                                : v1::ESTIMATED;
  const auto [lowest, highest] = std::ranges::minmax(main.speeds);
  Plot plot{
      .caption = set_aside_summary(all),
      .alternative = fmt::format("Clock speed of each sample, from {} to {}.",
                                 views::quantity(lowest, "Hz"), views::quantity(highest, "Hz")),
      .data = {{"kind", "clock"},
               {"axis", axis_title("clock speed", source)},
               {"unit", "Hz"},
               {"count", all.size()},
               {"stages", std::move(starts)},
               {"kept", trace_json(kept, all)},
               {"setAside", trace_json(set_aside, all)}}};
  if (const std::size_t unknown = all.size() - kept.speeds.size() - set_aside.speeds.size()) {
    plot.caption += fmt::format(" The speed is unknown for {}.", counted(unknown, "sample"));
  }
  if (all.size() > kMostClockPoints) {
    plot.caption +=
        " Thinned, keeping the slowest and the fastest sample of each stretch, so the extremes "
        "look more common than they were.";
  }
  return {"Clock speed over the run",
          "Samples that were disturbed are set aside, and count in no median.",
          {std::move(plot)}};
}

}  // namespace counters::report
