#include "engine/sum_run.hpp"

#include <random>

#include "analysis/steadiness.hpp"
#include "counters/machine.hpp"
#include "engine/affinity.hpp"
#include "engine/clock_check.hpp"
#include "engine/host.hpp"
#include "engine/trace.hpp"
#include "proto/runs.hpp"
#include "sum_executor.hpp"

namespace counters::engine {
namespace {

using namespace std::chrono_literals;

constexpr Nanoseconds kDefaultBudget = 1s;
constexpr std::uint32_t kDefaultWarmup = 2;

/// For each size, for each variant.
using TracedCounts = std::vector<std::vector<analysis::Figure>>;

bool needs_tracing(const SumPlan& plan) {
  const Reading trial = Group(plan.events).measure([] { return probe_clock_speed(); });
  return std::ranges::any_of(event_roles(trial), [](const EventRole& role) {
    return role.kind == EventRole::kInstructions && !role.is_counted;
  });
}

TracedCounts trace_plan(const SumPlan& plan) {
  const v1::SumSpec& sum = plan.spec.sum();
  TracedCounts counts(sum.sizes_size(), std::vector<analysis::Figure>(plan.variants.size()));
  if (!needs_tracing(plan)) return counts;
  std::optional<Tracer> tracer;
  for (int size = 0; size < sum.sizes_size(); ++size) {
    const std::vector<Slice> slices =
        split_input(sum.sizes(size), kernels::element_bytes(plan.type), sum.threads());
    for (std::size_t variant = 0; variant < plan.variants.size(); ++variant) {
      try {
        if (!tracer) tracer.emplace();
        std::uint64_t total = 0;
        for (const Slice& slice : slices) {
          total += tracer->instructions(plan.variants[variant], slice.count);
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
      throw Failure(v1::Error::WORKLOAD, "variant {} is wrong: {}", kernel.variant, *error);
    }
  }
}

/// A clock that cannot be probed is unknown, which is not steady enough for a strict run.
std::optional<std::string> find_unsteady_clock(Team& team, bool strict) {
  const int most_blocks = strict ? 100 : 25;
  std::vector<std::optional<bool>> steady(team.size());
  team.run([&](std::size_t member) {
    steady[member] = wait_for_steady_clock(probe_block, most_blocks);
  });
  if (std::ranges::count(steady, std::optional(false)) > 0) {
    return fmt::format("the clock did not settle within {} ms", most_blocks * 20);
  }
  if (strict && !steady.front()) return "the clock speed cannot be probed here";
  return std::nullopt;
}

/// Long enough that reading the counters costs under 1%, and that groups which take turns all get
/// some. A long budget buys longer samples, not ever more of them.
Nanoseconds sample_length(const Team& team, const Schedule& schedule, std::size_t cases) {
  constexpr int kMostRoundsInBudget = 500;
  return std::max<Nanoseconds>({team.multiplexes() ? 100ms : 1ms, 200 * team.span_cost(),
                                schedule.budget / static_cast<int>(cases) / kMostRoundsInBudget});
}

Schedule first_schedule(const v1::RunSpec& spec) {
  const int sizes = spec.sum().sizes_size();
  Schedule schedule{.most_rounds = kMaxSamples / sizes / spec.sum().variants_size()};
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
                                      v1::Run& run) {
  const auto& sizes = plan.spec.sum().sizes();
  Schedule schedule = first_schedule(plan.spec);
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
  }
  return disturbances;
}

void fail_as_unsteady(v1::Run& run) {
  run.set_state(v1::FAILED);
  run.mutable_error()->set_code(v1::Error::UNSTEADY);
  run.mutable_error()->set_message("the machine is unsteady: " + run.warnings(0).message() +
                                   "; counterctl doctor says what disturbs it");
}

}  // namespace

v1::Run measure_sum(const v1::RunSpec& spec, std::vector<int> cpus, std::vector<int> siblings,
                    const ProgressSink& progress) {
  const SumPlan plan(spec);
  plan.check_memory(memory_room("/"));
  cpus.resize(plan.spec.sum().threads());
  move_thread({cpus.front()});  // Preparing must not disturb another run; the team checks it.
  Surroundings surroundings("/", cpus, std::move(siblings));
  v1::Run run;
  run.set_state(v1::DONE);
  *run.mutable_host() = read_host("/", cpus.front());
  for (v1::Case& each : plan.cases()) {
    each.mutable_cpus()->Add(cpus.begin(), cpus.end());
    *run.add_cases() = std::move(each);
  }

  progress("checking the kernels", 0);
  check_kernels(plan);
  const TracedCounts traced = trace_plan(plan);
  Team team(cpus, plan.events);
  progress("waiting for a steady clock", 0);
  if (const auto problem = find_unsteady_clock(team, spec.strict())) {
    add_warning(run, "clock-unsettled", *problem);
  }
  if (!spec.strict() || run.warnings().empty()) {
    const auto disturbances = sample_sizes(plan, traced, team, surroundings, progress, run);
    for (const v1::Warning& warning : analysis::unsteadiness(run, disturbances)) {
      *run.add_warnings() = warning;
    }
  }
  if (spec.strict() && !run.warnings().empty()) fail_as_unsteady(run);
  return run;
}

}  // namespace counters::engine
