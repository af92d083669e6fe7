#include "engine/workloads/harness/iteration_pass.hpp"

#include <algorithm>

#include "engine/metrics/command_evidence.hpp"
#include "engine/metrics/metric_sets.hpp"

namespace counters::engine {
namespace {

using analysis::Figure;

struct SliceTotals {
  std::vector<Figure> events;
  double iterations = 0, cpu_ns = 0;
  std::optional<std::string> failure;
};

SliceTotals count_slice(const Slice& slice, Slices& slices, ProcessCounter& counter) {
  SliceTotals totals;
  for (std::size_t pass = 0; pass < counter.passes(); ++pass) {
    const SliceOutcome outcome = slices.count(slice, counter, pass);
    const std::vector<Figure>& events = outcome.events;
    if (pass == 0)
      totals = {events, outcome.results.front().iterations, cpu_ns_of(outcome.process)};
    if (outcome.results.front().failure) totals.failure = outcome.results.front().failure;
    for (std::size_t event = 0; event < events.size(); ++event) {
      if (!totals.events[event].value) totals.events[event] = events[event];
    }
  }
  return totals;
}

void set_figure(std::vector<Figure>& figures, Figure figure) {
  const auto present = std::ranges::find(figures, figure.name, &Figure::name);
  (present != figures.end() ? *present : figures.emplace_back()) = std::move(figure);
}

/// Returns the tool. A count of the PMU stays, unless it is the instructions that were asked for.
const char* add_simulated(const Slice& slice, Slices& slices, std::vector<Figure>& events) {
  const Simulation pass = slices.simulate(slice);
  const auto simulated = [](const char* name, std::uint64_t count) {
    return analysis::own_figure(name, static_cast<double>(count), v1::SIMULATED, v1::USER);
  };
  set_figure(events, pass.obstacle ? Figure{.name = kInstructions, .reason = *pass.obstacle}
                                   : simulated(kInstructions, pass.instructions));
  for (const auto& [name, count] :
       {std::pair{kBranches, pass.branches}, {kAllocations, pass.allocations}}) {
    const auto present = std::ranges::find(events, name, &Figure::name);
    if (count && (present == events.end() || !present->value))
      set_figure(events, simulated(name, *count));
  }
  return pass.tool;
}

Figure per_iteration(const Figure& fewer, Figure more, double iterations) {
  // The page faults of starting a process vary by up to so many, whatever the iterations do.
  constexpr double kFaultResolution = 16;
  if (!fewer.value || !more.value) return fewer.value ? more : fewer;
  const double least = more.name.ends_with("faults") ? kFaultResolution : 0;
  const double difference = *more.value - *fewer.value;
  more.value = difference > least ? difference / iterations : 0;
  more.source = analysis::weakest(fewer.source, more.source);
  return more;
}

}  // namespace

IterationPass count_iterations(Slice slice, Slices& slices, ProcessCounter& counter,
                               Simulating simulating) {
  IterationPass pass;
  std::array<SliceTotals, 2> totals;
  for (SliceTotals& each : totals) {
    each = count_slice(slice, slices, counter);
    if (each.failure) return {.failure = each.failure};
    const bool lacks_count = std::ranges::any_of(each.events, [](const Figure& event) {
      return (event.name == kInstructions || event.name == kBranches) && !event.value;
    });
    if (simulating == Simulating::kAlways || (simulating == Simulating::kWithoutPmu && lacks_count))
      pass.tool = add_simulated(slice, slices, each.events);
    slice.length.iterations = 2 * slice.length.iterations.value();
  }
  const auto& [fewer, more] = totals;
  const double iterations = more.iterations - fewer.iterations;
  const char* obstacle =
      iterations > 0 ? nullptr : "the benchmark sets its own number of iterations";
  for (const Figure& event : more.events) {
    const auto other = std::ranges::find(fewer.events, event.name, &Figure::name);
    if (other == fewer.events.end() || event.name == kTaskClock) continue;
    pass.figures.push_back(obstacle != nullptr
                               ? Figure{.name = event.name, .unit = event.unit, .reason = obstacle}
                               : per_iteration(*other, event, iterations));
  }
  if (obstacle == nullptr) pass.cpu_ns = (more.cpu_ns - fewer.cpu_ns) / iterations;
  const auto event_of = [](const Figure& figure) { return without_modifier(figure.name); };
  for (const MetricTraits& traits : known_metrics()) {
    if (traits.origin != MetricTraits::kQuotient) continue;
    const auto above = std::ranges::find(pass.figures, traits.numerator, event_of);
    const auto below = std::ranges::find(pass.figures, traits.denominator, event_of);
    if (above != pass.figures.end() && below != pass.figures.end())
      pass.figures.insert(std::max(above, below) + 1,
                          analysis::derive_quotient(traits, *above, *below));
  }
  derive_set_metrics(pass.figures);
  return pass;
}

}  // namespace counters::engine
