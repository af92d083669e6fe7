// Measures a sum from start to end.
#include <random>

#include "analysis/evidence/plausibility.hpp"
#include "counters/machine.hpp"
#include "engine/host/affinity.hpp"
#include "engine/sampling/run_record.hpp"
#include "engine/simulation/trace.hpp"
#include "engine/workloads/spec_checks.hpp"
#include "engine/workloads/sum/sum_executor.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kDefaultBudget = 1s;
constexpr std::uint32_t kDefaultWarmup = 2;

/// The traced instructions of one call, indexed by size and then by variant.
using TracedCounts = std::vector<std::vector<analysis::Figure>>;

bool needs_tracing(const SumPlan& plan) {
  const Reading trial = Group(plan.events).measure([] { return probe_clock_speed(); });
  return std::ranges::any_of(event_roles(trial), [](const EventRole& role) {
    return role.event == kInstructions && !role.is_counted;
  });
}

TracedCounts trace_plan(const SumPlan& plan) {
  const v1::SumSpec& sum = plan.spec.sum();
  TracedCounts counts(sum.sizes_size(), std::vector<analysis::Figure>(plan.variants.size()));
  if (!needs_tracing(plan)) return counts;
  std::optional<Tracer> tracer;
  for (int size = 0; size < sum.sizes_size(); ++size) {
    const std::vector<Portion> portions =
        split_input(sum.sizes(size), kernels::element_bytes(plan.type), sum.threads());
    for (std::size_t variant = 0; variant < plan.variants.size(); ++variant) {
      try {
        if (!tracer) tracer.emplace();
        std::uint64_t total = 0;
        for (const Portion& portion : portions) {
          total += tracer->instructions(plan.variants[variant], portion.count);
        }
        counts[size][variant].value = static_cast<double>(total);
      } catch (const Failure& failure) {
        counts[size][variant].reason = failure.what();
      }
    }
  }
  return counts;
}

void check_kernels(const SumPlan& plan) {
  for (const kernels::Kernel& kernel : plan.variants) {
    if (const auto error = kernels::find_kernel_error(plan.type, kernel)) {
      throw Failure(Failure::kWorkload, "variant {} is wrong: {}", kernel.variant, *error);
    }
  }
}

void check_team_clocks(Team& team, v1::Run& run) {
  std::vector<std::optional<bool>> steady(team.size());
  team.run([&](std::size_t member) { steady[member] = settle_clock(run.spec()); });
  warn_of_clock(std::ranges::min(steady), run);
}

/// How long one sample should take: long enough that reading the counters costs under 1%, and that
/// every multiplexed group gets time on the PMU. Beyond a fixed number of rounds, a larger budget
/// makes the samples longer instead of more numerous.
Nanoseconds sample_length(const Team& team, const Schedule& schedule, std::size_t cases) {
  constexpr int kMostRoundsInBudget = 500;
  return std::max<Nanoseconds>({team.multiplexes() ? 100ms : 1ms, 200 * team.span_cost(),
                                schedule.budget / static_cast<int>(cases) / kMostRoundsInBudget});
}

Schedule first_schedule(const SumPlan& plan) {
  const v1::RunSpec& spec = plan.spec;
  const int sizes = spec.sum().sizes_size();
  Schedule schedule{.most_rounds = most_samples(plan.events) / sizes / spec.sum().variants_size()};
  if (spec.has_repeat()) {
    schedule.repeat = spec.repeat();
  } else {
    schedule.budget = spec.has_budget() ? from_proto(spec.budget()) / sizes : kDefaultBudget;
  }
  return schedule;
}

/// Returns the causes of the disturbed samples that had to be kept.
std::vector<std::string> sample_sizes(const SumPlan& plan, const TracedCounts& traced, Team& team,
                                      Surroundings& surroundings, const ProgressSink& progress,
                                      const PartSink& on_part, v1::Run& run) {
  const auto& sizes = plan.spec.sum().sizes();
  Schedule schedule = first_schedule(plan);
  std::vector<std::string> disturbances;
  for (int size = 0, next_case = 0; size < sizes.size(); ++size) {
    const ProgressSink of_size = [&](const std::string& activity, double fraction) {
      progress(activity, (size + std::min(fraction, 1.0)) / sizes.size());
    };
    std::vector<v1::Case*> cases(plan.variants.size());
    for (v1::Case*& each : cases) each = run.mutable_cases(next_case++);
    of_size("preparing " + format_size(sizes[size]), 0);
    SumExecutor executor(plan, sizes[size], traced[size], team);
    executor.calibrate(sample_length(team, schedule, cases.size()));
    schedule.warmup = executor.is_large() ? 0 : kDefaultWarmup;
    if (plan.spec.has_warmup()) schedule.warmup = plan.spec.warmup();
    schedule.seed = std::random_device()();
    const SamplingOutcome outcome = take_samples(cases, executor, surroundings, schedule, of_size);
    schedule.first_round = outcome.next_round;
    std::ranges::copy(outcome.kept_disturbances, std::back_inserter(disturbances));
    for (std::size_t index = 0; index < cases.size(); ++index)
      executor.describe(index, *cases[index]);
    if (!on_part || size + 1 == sizes.size()) continue;
    v1::Run part;
    *part.mutable_host() = run.host();
    for (const v1::Case* each : cases) *part.add_cases() = *each;
    analysis::flag_impossible_counts(part);
    on_part(part);
  }
  return disturbances;
}

}  // namespace

v1::Run SumPlan::measure(HeldCores& cores, const CommandSetting& setting,
                         const ProgressSink& progress) const {
  check_memory(memory_room("/"));
  Place place = cores.narrow();
  place.cpus.resize(spec.sum().threads());
  // Move to the leased CPU first, so that preparing does not disturb another run. If pinning fails,
  // Team's constructor reports it.
  move_thread({place.cpus.front()});
  Surroundings surroundings("/", place.cpus, place.siblings);
  v1::Run run = begin_run(spec, cases(), place);

  progress("checking the kernels", 0);
  check_kernels(*this);
  progress("tracing where instructions cannot be counted", 0);
  const TracedCounts traced = trace_plan(*this);
  Team team(place.cpus, events);
  progress("waiting for a steady clock", 0);
  check_team_clocks(team, run);
  if (run.state() == v1::DONE) {
    warn_of_unsteadiness(
        sample_sizes(*this, traced, team, surroundings, progress, setting.on_part, run), run);
    analysis::flag_impossible_counts(run);
  }
  return run;
}

}  // namespace counters::engine
