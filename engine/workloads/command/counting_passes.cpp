#include "engine/workloads/command/counting_passes.hpp"

#include <cmath>
#include <set>

#include "analysis/evidence/recorder.hpp"
#include "base/failure.hpp"
#include "counters/group.hpp"
#include "engine/metrics/command_evidence.hpp"
#include "engine/workloads/command/region_cases.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

using std::chrono::seconds, std::chrono::steady_clock;

bool is_counted_by_pmu(const std::string& event) {
  Group group(event);
  group.start();
  group.stop();
  return group.reading()[0].value.has_value();
}

/// The translator doubles the time, and takes longer for each program that starts. Page faults
/// beyond those that fill the memory once are a fair measure of that.
Nanoseconds expected_overhead(const launcher::Outcome& real) {
  constexpr std::int64_t kPageBytes = 4096, kNsPerFault = 120'000, kMostTimes = 14;
  const std::int64_t faults =
      std::max<std::int64_t>(0, real.usage.minor_faults - real.max_rss_bytes / kPageBytes);
  const std::int64_t busy_ns = std::min(real.wall_ns, static_cast<std::int64_t>(cpu_ns_of(real)));
  return Nanoseconds(std::min(busy_ns + faults * kNsPerFault, kMostTimes * busy_ns));
}

/// Whether some timed executions took much more CPU time, and the passes, which show no such thing,
/// are too few to have met one 99 times in 100.
bool may_hide_a_costly_path(const v1::Case& of, const std::string& metric) {
  constexpr double kCostly = 1.5;
  const v1::Tail& tail = metric_of(of, kTaskClock).tail();
  const v1::Metric& counts = metric_of(of, metric);
  return counts.has_median() && !counts.has_tail() && tail.factor() >= kCostly &&
         std::pow(1 - tail.share(), counts.passes_size()) > 0.01;
}

/// An estimate of IPC is remade with each change in the passes or its scope.
bool lacks_counted_ipc(const v1::Case& of) {
  const v1::Metric& ipc = metric_of(of, kIpc);
  return of.metrics().contains(kIpc) &&
         (!ipc.has_median() ||
          (ipc.source() == v1::ESTIMATED && !of.metrics().contains(kCountedInstructions)));
}

}  // namespace

bool comes_from_passes(const std::string& metric, const v1::RunSpec& spec,
                       const std::vector<std::string>& environment) {
  if (spec.no_simulate()) return false;
  if (metric == kInstructions && spec.simulate()) return true;
  if (!can_translate(environment)) return false;
  return traits_of(metric).origin == MetricTraits::kTranslated ||
         ((metric == kInstructions || metric == kBranches) && !is_counted_by_pmu(metric));
}

CountingPasses::CountingPasses(const CommandPlan& plan, const CommandSetting& setting,
                               Commands& commands, const ProgressSink& progress)
    : spec_(plan.spec),
      deciding_(spec_.command().compare().metric()),
      setting_(setting),
      commands_(commands),
      progress_(progress),
      end_(steady_clock::now() + setting.lease_duration),
      needed_(analysis::passes_needed(commands.size(), spec_.command().compare())),
      sides_(commands.size()),
      uses_translator_(can_translate(setting.environment)),
      passes_decide_(comes_from_passes(deciding_, spec_, setting.environment)),
      are_asked_(
          spec_.simulate() || passes_decide_ ||
          (deciding_ == kIpc && comes_from_passes(kInstructions, spec_, setting.environment))) {
  if (setting.only_steers) needed_.to_be_exact = 2;
  for (const v1::Case& each : plan.cases()) names_.push_back(each.name());
}

void CountingPasses::note_execution(std::size_t side, const Launcher::Execution& execution,
                                    Nanoseconds whole) {
  sides_[side].real = {execution.outcome, execution.error_tail};
  sides_[side].whole = whole;
  sides_[side].least_real_cpu_ns =
      std::min(sides_[side].least_real_cpu_ns, cpu_ns_of(execution.outcome));
}

Nanoseconds CountingPasses::time_left() const { return end_ - steady_clock::now(); }

Nanoseconds CountingPasses::expected_round() const {
  Nanoseconds total{};
  for (const Side& side : sides_) total += side.whole + expected_overhead(side.real.outcome);
  return total;
}

void CountingPasses::take_pass(std::size_t index) {
  Side& side = sides_[index];
  progress_("counting the instructions of " + names_[index], 0);
  const Launch& launch = commands_.prepare(index);
  if (!uses_translator_)
    return side.counts.add(
        simulate_with_valgrind(commands_.launcher(), launch, {.real = &side.real}));
  // A pass that nobody asked for must not use up the run's time.
  const Nanoseconds patience =
      seconds(are_asked_ ? 60 : 10) + 50 * Nanoseconds(side.real.outcome.wall_ns);
  Simulation pass = simulate_with_translator(
      commands_.launcher(), launch,
      {.real = &side.real,
       .patience = are_asked_ ? patience : std::min(patience, time_left() / 4)});
  for (const auto& [path, instructions] : simulated_regions(std::exchange(pass.region_lines, {})))
    side.regions[path].add({.tool = kTranslator, .instructions = instructions});
  side.most_pass_cpu_ns = std::max(side.most_pass_cpu_ns, pass.cpu_ns);
  side.counts.add(std::move(pass));
}

bool CountingPasses::needs_pass(const Side& side) const {
  if (side.counts.obstacle()) return false;
  return !side.counts.are_enough(kInstructions, needed_) ||
         (passes_decide_ && !side.counts.are_enough(deciding_, needed_));
}

void CountingPasses::count_if_quick() {
  if (are_asked_ || spec_.no_simulate() || setting_.only_steers || !uses_translator_ ||
      std::exchange(has_tried_unasked_, true))
    return;
  Nanoseconds allowed =
      std::min<Nanoseconds>(seconds(std::max<std::size_t>(2, sides_.size())), time_left() / 4);
  if (spec_.repeat() == 1 || expected_round() > allowed) {
    why_left_out_ = spec_.repeat() == 1 ? "with -r 1 the command is executed only once"
                                        : "the command takes too long to be counted unasked";
    return;
  }
  if (spec_.has_repeat()) {
    // Whoever asks for few samples wants an answer soon.
    Nanoseconds round{};
    for (const Side& side : sides_) round += side.whole;
    allowed = std::min(allowed, round * spec_.repeat() / 2);
  }
  const auto began = steady_clock::now();
  for (int rounds = 1;
       std::ranges::any_of(sides_, [&](const Side& side) { return needs_pass(side); }); ++rounds) {
    for (std::size_t side = 0; side < sides_.size(); ++side) {
      if (needs_pass(sides_[side])) take_pass(side);
    }
    if ((steady_clock::now() - began) * (rounds + 1) / rounds > allowed) break;
  }
}

void CountingPasses::count_as_asked() {
  for (std::size_t side = 0; side < sides_.size(); ++side) {
    while (needs_pass(sides_[side])) take_pass(side);
  }
  const auto has_obstacle = [](const Side& side) { return side.counts.obstacle().has_value(); };
  if (!uses_translator_ || has_tried_valgrind_ || !spec_.simulate() ||
      std::ranges::none_of(sides_, has_obstacle))
    return;
  // All sides need the same tool. If Valgrind does no better, the translator's results stand.
  std::vector<Side> translated = sides_;
  for (Side& side : sides_) side = {side.real, side.whole};
  uses_translator_ = false;
  count_as_asked();
  if (std::ranges::none_of(sides_, has_obstacle)) return;
  for (std::size_t index = 0; index < sides_.size(); ++index) {
    SimulatedCounts& counts = translated[index].counts;
    if (has_obstacle(sides_[index]) && counts.obstacle() &&
        counts.obstacle() != sides_[index].counts.obstacle())
      counts.add({*counts.obstacle() + "; and " + *sides_[index].counts.obstacle()});
  }
  sides_ = std::move(translated);
  uses_translator_ = true;
  has_tried_valgrind_ = true;
}

// A part of a script may fail under the translator alone, and show in neither status nor errors.
void CountingPasses::refuse_idle_passes() {
  constexpr double kMuchLess = 0.25;
  for (Side& side : sides_) {
    if (side.most_pass_cpu_ns > 0 && side.most_pass_cpu_ns < kMuchLess * side.least_real_cpu_ns)
      side.counts.add(
          {"under the translator it took much less CPU time than it really does, so it did other "
           "work"});
  }
}

v1::Scope CountingPasses::ipc_scope() const {
  return std::ranges::all_of(sides_, &Side::has_known_user_time) ? v1::USER : v1::ALL;
}

void CountingPasses::add_deciding_ipc(std::size_t side, v1::Case& summarized) {
  if (!are_asked_ || deciding_ != kIpc || metric_of(summarized, kInstructions).has_median() ||
      !metric_of(summarized, kWallTime).has_median())
    return;
  count_as_asked();
  sides_[side].has_known_user_time = has_known_user_time(summarized);
  estimate_ipc(sides_[side].counts.metric(kInstructions, needed_), ipc_scope(), summarized);
}

SimulatedCounts CountingPasses::region_counts(const v1::Case& region) {
  Side& side = sides_[side_of(region)];
  SimulatedCounts counts;
  if (side.counts.obstacle()) {
    counts.add({side.counts.obstacle()});
    return counts;
  }
  const SimulatedCounts& translated = side.regions[region.region()];
  // A region may vary by too little to show in its command's count.
  for (std::size_t more = 0; are_asked_ && more < needed_.to_be_apart && !translated.is_empty() &&
                             !translated.are_enough(kInstructions, needed_);
       ++more)
    take_pass(side_of(region));
  if (!translated.is_empty()) return translated;
  if (!spec_.simulate())
    counts.add(
        {"the region reported no instructions under the translator; count that event in it, or add "
         "--simulate"});
  while (!counts.are_enough(kInstructions, needed_)) {
    progress_("counting the instructions of " + region.name(), 0);
    Simulation pass =
        simulate_with_valgrind(commands_.launcher(), commands_.prepare(side_of(region)),
                               {.real = &side.real, .region = region.region()});
    if (!pass.obstacle && pass.instructions == 0)
      pass.obstacle = "the region was not reached under Valgrind";
    counts.add(std::move(pass));
  }
  return counts;
}

void CountingPasses::add_to_command(v1::Case& command) {
  const SimulatedCounts& counts = sides_[side_of(command)].counts;
  for (const char* name : {kInstructions, kBranches, kAllocations, kMaxStack}) {
    const v1::Metric& present = metric_of(command, name);
    const bool is_instructions = name == std::string_view(kInstructions);
    const bool is_counted = present.has_median() && present.source() != v1::SIMULATED;
    const bool has_place =
        is_instructions || name == deciding_ || (uses_translator_ && !counts.obstacle());
    if (has_place && (!is_counted || (is_instructions && spec_.simulate())))
      set_simulated(name, counts.metric(name, needed_), command);
  }
  if (counts.obstacle() && metric_of(command, kInstructions).has_reason())
    (*command.mutable_metrics())[kInstructions].set_tool(uses_translator_ ? kTranslator
                                                                          : kValgrind);
  if (lacks_counted_ipc(command))
    estimate_ipc(counts.metric(kInstructions, needed_), ipc_scope(), command);
}

void CountingPasses::add_until_decided(const std::vector<v1::Case*>& commands, Nanoseconds budget) {
  constexpr int kMostMorePasses = 200;
  const auto is_exact = [&](const v1::Case* of) { return metric_of(*of, deciding_).exact(); };
  const auto is_settled = [&] {
    return std::ranges::none_of(
               commands,
               [&](const v1::Case* of) { return may_hide_a_costly_path(*of, deciding_); }) &&
           (std::ranges::all_of(commands, is_exact) ||
            analysis::is_decided(commands, spec_.command().compare()));
  };
  const auto end = steady_clock::now() + budget;
  for (int more = 0; more < kMostMorePasses && steady_clock::now() < end && !is_settled(); ++more) {
    for (v1::Case* command : commands) {
      take_pass(side_of(*command));
      add_to_command(*command);
    }
  }
}

void CountingPasses::explain_absence(v1::Run& run) const {
  for (v1::Case& each : *run.mutable_cases()) {
    const std::string reason = metric_of(each, kInstructions).reason();
    for (const char* name : {kInstructions, kIpc}) {
      if (reason.empty() || metric_of(each, name).reason() != reason) continue;
      v1::Metric& absent = (*each.mutable_metrics())[name];
      absent.set_reason(
          why_left_out_ == nullptr
              ? reason + "; or add --simulate"
              : fmt::format("there is no PMU to use, and {}; add --simulate", why_left_out_));
      if (why_left_out_ != nullptr) absent.set_tool(kTranslator);
    }
    if (traits_of(deciding_).origin == MetricTraits::kTranslated && !is_region(each))
      set_simulated(
          deciding_,
          analysis::single_metric(
              {.reason =
                   "only the translator counts it, which needs x86-64 and a build with Zydis"}),
          each);
  }
}

void CountingPasses::add_counts(v1::Run& run, Nanoseconds budget) {
  if (are_asked_) count_as_asked();
  if (sides_.front().counts.is_empty()) return explain_absence(run);
  refuse_idle_passes();
  std::vector<v1::Case*> commands;
  for (v1::Case& each : *run.mutable_cases()) {
    if (!is_region(each)) {
      sides_[side_of(each)].has_known_user_time = has_known_user_time(each);
      commands.push_back(&each);
    } else if (spec_.simulate() || (each.metrics().contains(kInstructions) &&
                                    !metric_of(each, kInstructions).has_median())) {
      const v1::Metric simulated = region_counts(each).metric(kInstructions, needed_);
      set_simulated(kInstructions, simulated, each);
      if (lacks_counted_ipc(each))
        estimate_ipc(simulated, has_known_user_time(each) ? v1::USER : v1::ALL, each);
    }
  }
  for (v1::Case* command : commands) add_to_command(*command);
  if (passes_decide_ && !setting_.only_steers) add_until_decided(commands, budget);
  std::set<std::string> obstacles;
  for (const v1::Case& each : run.cases()) {
    const v1::Metric& simulated = metric_of(each, kInstructions);
    if (are_asked_ && simulated.has_reason() && obstacles.insert(simulated.reason()).second)
      add_warning(run, "not-simulated",
                  each.name() + " has no simulated count: " + simulated.reason());
  }
}

}  // namespace counters::engine
