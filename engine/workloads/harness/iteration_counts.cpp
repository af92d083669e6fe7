#include "engine/workloads/harness/iteration_counts.hpp"

#include <algorithm>

#include "analysis/compare/comparison.hpp"
#include "analysis/statistics/median.hpp"
#include "counters/counters.hpp"
#include "engine/simulation/simulated_metrics.hpp"
#include "engine/simulation/simulation.hpp"
#include "engine/workloads/harness/iteration_pass.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

using Passes = std::vector<IterationPass>;

bool is_reported(const Lane& lane, const std::string& metric) {
  return std::ranges::count(lane.trial.figures, metric, &analysis::Figure::name) > 0;
}

/// A figure of the harness's own keeps its name.
void set_counted(Lane& lane, const std::string& name, const v1::Metric& metric) {
  if (!is_reported(lane, name)) set_simulated(name, metric, lane.recorded);
}

v1::Metric metric_over(const Passes& passes, const analysis::Figure& kind,
                       const analysis::PassCounts& needed) {
  std::vector<double> counts;
  for (const IterationPass& pass : passes) {
    const auto figure = std::ranges::find(pass.figures, kind.name, &analysis::Figure::name);
    if (figure == pass.figures.end())
      return analysis::single_metric({.reason = "some passes gave no count"});
    if (!figure->value) return analysis::single_metric(*figure);
    counts.push_back(*figure->value);
  }
  v1::Metric metric = metric_of_passes(kind, counts, needed);
  if (kind.source == v1::SIMULATED) metric.set_tool(passes.front().tool);
  if (!metric.exact()) metric.clear_note();  // The difference of two counts always varies a little.
  return metric;
}

/// From the harness's own time, which is right only if all of an iteration is timed, on one core.
void estimate_iteration_ipc(const Passes& passes, Lane& lane) {
  constexpr double kMuchLonger = 1.8;
  const v1::Metric instructions = metric_of(lane.recorded, kInstructions);
  analysis::Figure ipc{.name = kIpc,
                       .source = v1::ESTIMATED,
                       .scope = v1::ALL,
                       .reason = instructions.has_median()
                                     ? "the benchmark pauses its timer, or uses several cores"
                                     : instructions.reason()};
  const double least_cpu_ns = std::ranges::min(passes, {}, &IterationPass::cpu_ns).cpu_ns;
  const bool is_all_timed =
      least_cpu_ns < kMuchLonger * metric_of(lane.recorded, kWallTime).median();
  const char* time_name = is_reported(lane, "cpu-time") ? "cpu-time" : kWallTime;
  for (v1::Sample& sample : *lane.recorded.mutable_samples()) {
    auto& values = *sample.mutable_values();
    values.erase(kIpc);
    const double cycles = (values.contains(time_name) ? values.at(time_name) : 0) *
                          sample.evidence().frequency_hz() / 1e9;
    if (instructions.has_median() && is_all_timed && cycles > 0)
      values[kIpc] = instructions.median() / cycles;
  }
  v1::Metric metric = analysis::make_metric(ipc, kept_values(lane.recorded, kIpc));
  if (instructions.few_passes()) metric.set_few_passes(true);
  set_counted(lane, kIpc, metric);
}

class IterationCounter {
 public:
  IterationCounter(Slices& slices, const CommandPlan& plan, const CommandSetting& setting,
                   const v1::CompareSpec& verdicts, const ProgressSink& progress)
      : slices_(slices),
        verdicts_(verdicts),
        progress_(progress),
        counter_(plan.events),
        needed_(analysis::passes_needed(slices.sides(), verdicts)) {
    if (!plan.spec.no_simulate() && can_translate(setting.environment))
      simulating_ = Simulating::kWithoutPmu;
    if (plan.spec.simulate()) simulating_ = Simulating::kAlways;
    if (setting.only_steers) needed_.to_be_exact = 2;
  }

  /// One pass on each side, with `scale` times the iterations of a slice.
  void take_pass(Track& track, std::uint64_t scale) {
    progress_("counting the instructions of " + track.name, 1);
    for (Lane* lane : track.live_lanes()) {
      Slice slice = track.slice_of(*lane);
      // A benchmark whose one iteration fills a slice has enough work as it is.
      // Go executes the set-up once for one iteration, and twice for any other number.
      slice.length.iterations = slice.length.iterations > 1U ? *slice.length.iterations * scale : 2;
      Passes& passes = passes_[lane];
      passes.push_back(count_iterations(slice, slices_, counter_, simulating_));
      lane->benchmark.failure = passes.back().failure;
      if (lane->benchmark.failure) continue;
      for (const analysis::Figure& kind : passes.front().figures)
        set_counted(*lane, kind.name, metric_over(passes, kind, needed_));
      const bool is_simulated = metric_of(lane->recorded, kInstructions).source() == v1::SIMULATED;
      if (is_simulated && !is_reported(*lane, kIpc)) estimate_iteration_ipc(passes, *lane);
    }
  }

  bool has_enough(Track& track, const std::string& metric) const {
    return std::ranges::none_of(track.live_lanes(), [&](const Lane* lane) {
      return !passes_.contains(lane) || metric_of(lane->recorded, metric).few_passes();
    });
  }

  bool is_decided(Track& track) const {
    const std::vector<v1::Case*> cases = track.live_cases();
    const auto is_final = [&](const v1::Case* of) {
      const v1::Metric& metric = metric_of(*of, verdicts_.metric());
      return metric.exact() || metric.passes().empty();
    };
    return std::ranges::all_of(cases, is_final) || analysis::is_decided(cases, verdicts_);
  }

 private:
  Slices& slices_;
  const v1::CompareSpec& verdicts_;
  const ProgressSink& progress_;
  ProcessCounter counter_;
  analysis::PassCounts needed_;
  Simulating simulating_ = Simulating::kNever;
  std::map<const Lane*, Passes> passes_;
};

void explain_missing(Track& track, const std::string& metric, const char* reason) {
  for (Lane* lane : track.live_lanes()) {
    if (!metric.empty() && !lane->recorded.metrics().contains(metric))
      set_simulated(metric, analysis::single_metric({.reason = reason}), lane->recorded);
  }
}

void explain_no_counts(Track& track, const std::string& deciding, const char* reason) {
  explain_missing(track, kInstructions, reason);
  explain_missing(track, deciding, reason);
}

/// How far the time of any side is from the baseline's.
double time_change_of(Track& track) {
  double largest = 0;
  const std::vector<v1::Case*> cases = track.live_cases();
  for (const v1::Case* each : cases) {
    const double change = std::abs(std::log(metric_of(*each, kWallTime).median() /
                                            metric_of(*cases.front(), kWallTime).median()));
    if (std::isfinite(change)) largest = std::max(largest, change);
  }
  return largest;
}

}  // namespace

bool counts_decide(const CommandPlan& plan, const Tracks& tracks) {
  const std::string& metric = plan.spec.command().compare().metric();
  const std::vector<std::string> events = event_names(plan.events);
  const bool is_counted = metric == kAllocations || is_quotient(metric) ||
                          !traits_of(metric).set.empty() ||
                          (metric != kTaskClock && std::ranges::count(events, metric) > 0);
  return is_counted && std::ranges::none_of(tracks, [&](const Track& track) {
           return is_reported(track.lanes.front(), metric);
         });
}

void add_iteration_counts(Tracks& tracks, Slices& slices, const CommandPlan& plan,
                          const CommandSetting& setting, const v1::CompareSpec& verdicts,
                          Nanoseconds allowed, const ProgressSink& progress) {
  constexpr std::uint64_t kAskedScale = 4;  // What a runtime does on the side then matters less.
  const bool decides = counts_decide(plan, tracks);
  const bool is_asked = decides || plan.spec.simulate() || !plan.spec.events().empty() ||
                        !plan.spec.metrics().empty();
  const std::string deciding = decides ? verdicts.metric() : "";
  std::vector<Track*> countable;
  for (Track& track : tracks) {
    if (!decides) explain_missing(track, verdicts.metric(), "the harness does not report it");
    const char* obstacle = nullptr;
    for (const Lane* lane : track.live_lanes()) {
      if (const char* own = slices.harness(lane->side).why_not_fixed()) obstacle = own;
    }
    if (obstacle != nullptr)
      explain_no_counts(track, deciding, obstacle);
    else if (!track.live_lanes().empty())
      countable.push_back(&track);
  }
  if (countable.empty() || (setting.only_steers && !decides)) return;
  // Where not all can be counted, the instructions tell most about the times that changed.
  std::ranges::stable_sort(countable, std::greater(),
                           [](Track* track) { return time_change_of(*track); });
  IterationCounter counter(slices, plan, setting, verdicts, progress);
  auto end = std::chrono::steady_clock::now() + allowed;
  for (Track* track : countable) {
    if (!is_asked && std::chrono::steady_clock::now() >= end) {
      explain_no_counts(*track, "",
                        "counting all benchmarks would take too long unasked; add --simulate");
      continue;
    }
    counter.take_pass(*track, is_asked ? kAskedScale : 1);
    while ((decides || plan.spec.simulate()) &&
           !counter.has_enough(*track, decides ? deciding : kInstructions))
      counter.take_pass(*track, kAskedScale);
    explain_no_counts(*track, deciding, "the passes do not count it here");
  }
  end = std::chrono::steady_clock::now() + allowed;
  while (decides && !countable.empty() && std::chrono::steady_clock::now() < end) {
    std::erase_if(countable, [&](Track* track) { return counter.is_decided(*track); });
    for (Track* track : countable) counter.take_pass(*track, kAskedScale);
  }
}

}  // namespace counters::engine
