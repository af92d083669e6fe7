#include "engine/workloads/spec_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "counters/counters.hpp"
#include "engine/metrics/metric_sets.hpp"
#include "engine/sampling/executor.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {

namespace {

/// A sample stores its values by name, so of two metrics with the same name one would be lost.
void check_names(const std::vector<std::string>& names) {
  std::set<std::string> taken;
  for (const std::string& name : names) {
    if (is_formula_input(name))
      throw Failure(Failure::kInvalid, "the label of '{}' is kept for --metrics; choose another",
                    name);
    if (traits_of(name).origin == MetricTraits::kEvent && taken.insert(name).second) continue;
    throw Failure(Failure::kInvalid, "two metrics would be named '{}'; name each event once", name);
  }
}

}  // namespace

std::string with_event(std::string events, const std::string& needed) {
  try {
    event_names(events += "," + needed);
    return events;
  } catch (const Error& error) {
    throw Failure(Failure::kInvalid, "the run needs {} too, but {}", needed, error.what());
  }
}

std::string complete_events(const v1::RunSpec& spec) {
  std::string list = fmt::format("{}", fmt::join(spec.events(), ","));
  if (spec.events().empty()) list = kDefaultEvents;
  try {
    const std::vector<std::string> names = event_names(list);
    check_names(names);
    if (std::ranges::count(names, kTaskClock) == 0) list = with_event(list, kTaskClock);
  } catch (const Error& error) {
    throw Failure(Failure::kInvalid, "{}", error.what());
  }
  std::set<std::string> sets;
  for (const std::string& set : spec.metrics()) {
    if (sets.insert(set).second) list = with_event(list, events_of_set(set));
  }
  return list;
}

std::uint32_t most_samples(const std::string& events) {
  constexpr std::size_t kMostSamples = 200'000;
  constexpr std::size_t kMostBytes = 80 << 20;
  constexpr std::size_t kBytesOfASample = 250;
  constexpr std::size_t kBytesOfAValue = 16;
  const std::size_t values = 1 + std::ranges::count(events, ',');
  return static_cast<std::uint32_t>(std::min(
      kMostSamples, kMostBytes / (kBytesOfASample + events.size() + kBytesOfAValue * values)));
}

void check_repetitions(const v1::RunSpec& spec, const std::string& events, std::size_t cases) {
  if ((spec.has_repeat() && spec.repeat() == 0) || spec.repeat() > kMaxRepeat) {
    throw Failure(Failure::kInvalid, "repeat must be from 1 to {}", kMaxRepeat);
  }
  if (spec.warmup() > kMaxRepeat) {
    throw Failure(Failure::kInvalid, "warmup must be from 0 to {}", kMaxRepeat);
  }
  const std::size_t samples = (spec.has_repeat() ? spec.repeat() : kFewestRounds) * cases;
  if (samples > most_samples(events)) {
    throw Failure(Failure::kInvalid,
                  "{} samples are past the limit of {} for a run of these events; take fewer "
                  "repeats, cases or events",
                  samples, most_samples(events));
  }
  if (spec.has_repeat() && spec.has_budget()) {
    throw Failure(Failure::kInvalid,
                  "give either repeat or budget: each sets the number of samples");
  }
  if ((spec.has_budget() && from_proto(spec.budget()).count() <= 0) ||
      (spec.has_timeout() && from_proto(spec.timeout()).count() <= 0)) {
    throw Failure(Failure::kInvalid, "budget and timeout must be longer than zero");
  }
  // A comparison may end before its budget does.
  if (spec.has_timeout() && !spec.command().has_compare() &&
      from_proto(spec.budget()) >= from_proto(spec.timeout())) {
    throw Failure(Failure::kInvalid,
                  "the run would time out within its budget; give a longer timeout");
  }
}

}  // namespace counters::engine
