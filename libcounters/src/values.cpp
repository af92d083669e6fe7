#include "values.hpp"

#include <algorithm>
#include <system_error>

#include "diagnosis.hpp"
#include "event_spec.hpp"

namespace counters::detail {
namespace {

Value wall_time_blank() {
  return {.name = std::string(kWallTime), .event = std::string(kWallTime), .unit = "ns"};
}

/// The one kind of core that the thread is known to have stayed on.
std::optional<int> only_core_kind(const Plan& plan, const Totals& totals) {
  if (!plan.watches_all_core_kinds) return std::nullopt;
  std::optional<int> only;
  for (std::size_t group = 0; group < plan.groups.size(); ++group) {
    const int kind = plan.groups[group].core_kind;
    const Count& leader = totals.counts[group].front();
    if (kind < 0) continue;
    if (leader.error != 0 || (leader.running > 0 && only.value_or(kind) != kind)) return {};
    if (leader.running > 0) only = kind;
  }
  return only;
}

Outcome evaluate_parts(const Plan& plan, const PlannedEvent& event, const Totals& totals) {
  const std::optional<int> only_kind = only_core_kind(plan, totals);
  std::vector<Count> counts;
  for (const Part& part : event.parts) {
    const Count& count = totals.counts[part.group][part.member];
    const int kind = plan.groups[part.group].core_kind;
    if (kind < 0 || kind == only_kind) return evaluate(count);
    counts.push_back(count);
  }
  return evaluate_hybrid(counts);
}

std::string explain(const Outcome& outcome) {
  switch (outcome.coverage) {
    case Coverage::kNeverRan:
      return "it was never on a counter during the span; measure for longer, count fewer events, "
             "or free a counter (stop other profilers; sysctl kernel.nmi_watchdog=0)";
    case Coverage::kTimesUnknown:
      return "it shared its counter during the span, for a time that user space cannot read; "
             "measure again, which uses read()";
    case Coverage::kOtherCores:
      return "it was not counted for part of the span, which may have run on another kind of "
             "core; pin the thread to one kind before opening the group";
    default:
      return "reading it failed: " + std::generic_category().message(outcome.count.error);
  }
}

/// Whether the event's times stood still. A mapped page's clock can be too coarse to see a very
/// short span, so there the span must have lasted for longer than any such clock's tick.
bool was_disabled(const PlannedGroup& group, const Count& count, const Totals& totals) {
  constexpr Nanoseconds kCoarsestTick(1000);
  return count.times_known && count.raw == 0 && count.running + count.missed == 0 &&
         (!group.allows_user_reads || totals.wall > kCoarsestTick * totals.spans);
}

void set_from_parts(const Plan& plan, const PlannedEvent& event, const Totals& totals,
                    Value& value) {
  const Outcome outcome = evaluate_parts(plan, event, totals);
  value.raw = outcome.count.raw;
  if (outcome.count.times_known) {
    value.running = Nanoseconds(outcome.count.running);
    value.enabled = Nanoseconds(outcome.count.running + outcome.count.missed);
  }
  if (outcome.coverage != Coverage::kExact && outcome.coverage != Coverage::kScaled) {
    value.reason = explain(outcome);
    return;
  }
  const PlannedGroup& group = plan.groups[event.parts.front().group];
  if (was_disabled(group, outcome.count, totals)) {
    value.reason = "it was disabled for the whole span; undo prctl(PR_TASK_PERF_EVENTS_DISABLE)";
    return;
  }
  const bool is_hardware = group.is_hardware;
  // Even an empty span executes instructions, unless it is the kernel's that are counted.
  if (is_hardware && value.raw == 0 && value.scope != Scope::kKernel &&
      (value.event == "cycles" || value.event == "instructions")) {
    value.reason = outcome.coverage == Coverage::kExact
                       ? std::string(kDeadPmu)
                       : explain({.coverage = Coverage::kNeverRan});
    return;
  }
  value.value = outcome.value * event.scale;
  value.source = is_hardware ? Source::kHardware : Source::kSoftware;
  if (outcome.coverage == Coverage::kScaled) value.source = Source::kScaled;
}

std::optional<std::uint64_t> fallback_count(Fallback fallback, const Totals& totals) {
  if (fallback == Fallback::kCpuTime) {
    if (!totals.cpu_time) return std::nullopt;
    return totals.cpu_time->count();
  }
  if (!totals.usage) return std::nullopt;
  if (fallback == Fallback::kSwitches) return totals.usage->context_switches;
  return (fallback == Fallback::kMajorFaults ? 0 : totals.usage->minor_faults) +
         (fallback == Fallback::kMinorFaults ? 0 : totals.usage->major_faults);
}

void set_count(std::uint64_t count, Value& value) {
  value.raw = count;
  value.value = static_cast<double>(count);
  value.source = Source::kSoftware;
}

void turn_into_cycles(std::optional<double> clock_hz, Value& value) {
  if (!value.value) return;
  value.raw = 0;
  if (clock_hz) {
    *value.value *= *clock_hz / 1e9;
    value.source = Source::kEstimated;
  } else {
    value.value.reset();
    value.source = Source::kUnavailable;
    value.reason = "it cannot be counted here, and the clock speed cannot be probed";
  }
}

}  // namespace

std::vector<Value> values_of(const Plan& plan, const Totals& totals,
                             std::optional<double> clock_hz) {
  std::vector<Value> values;
  for (const PlannedEvent& event : plan.events) {
    Value& value = values.emplace_back(event.blank);
    if (!event.parts.empty()) {
      set_from_parts(plan, event, totals, value);
    } else if (event.fallback != Fallback::kNone) {
      const std::optional<std::uint64_t> count = fallback_count(event.fallback, totals);
      if (count) set_count(*count, value);
      if (!count) value.reason = "the fallback failed too (" + value.note + ")";
    }
    if (event.is_estimate) turn_into_cycles(clock_hz, value);
  }
  set_count(totals.wall.count(), values.emplace_back(wall_time_blank()));
  return values;
}

std::vector<Value> missing_values(const Plan& plan, std::string_view reason) {
  std::vector<Value> values;
  for (const PlannedEvent& event : plan.events) values.push_back(event.blank);
  values.push_back(wall_time_blank());
  for (Value& value : values) {
    if (value.reason.empty()) value.reason = reason;
  }
  return values;
}

Value stand_in(Value blank, const Totals& totals, const std::string& reason) {
  const GenericEvent* generic = find_generic_event(blank.event);
  // A note says that the scope was narrowed unasked, so all levels are welcome.
  const bool fits = generic != nullptr && generic->fallback != Fallback::kNone &&
                    (blank.scope == Scope::kAll || !blank.note.empty());
  const auto count = fits ? fallback_count(generic->fallback, totals) : std::nullopt;
  blank.note = count ? "from getrusage: " + reason : "";
  if (count) {
    blank.scope = Scope::kAll;
    set_count(*count, blank);
  } else {
    blank.reason = reason;
  }
  return blank;
}

std::vector<Value> median_values(const std::vector<std::vector<Value>>& spans) {
  std::vector<Value> medians = spans.front();
  for (std::size_t index = 0; index < medians.size(); ++index) {
    std::vector<const Value*> present;
    for (const std::vector<Value>& span : spans) {
      if (span[index].value) present.push_back(&span[index]);
    }
    std::sort(present.begin(), present.end(),
              [](const Value* a, const Value* b) { return a->value < b->value; });
    if (!present.empty()) medians[index] = *present[present.size() / 2];
  }
  return medians;
}

void subtract_overhead(std::vector<Value>& values, const std::vector<Value>& overhead,
                       std::uint64_t spans) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    Value& value = values[index];
    if (!value.value) continue;
    if (const std::optional<double> cost = overhead[index].value) {
      value.value = std::max(0.0, *value.value - *cost * static_cast<double>(spans));
    } else {
      if (!value.note.empty()) value.note += "; ";
      value.note += "the overhead is included, as it could not be measured";
    }
  }
}

bool has_estimate(const Plan& plan) {
  return std::any_of(plan.events.begin(), plan.events.end(),
                     [](const PlannedEvent& event) { return event.is_estimate; });
}

}  // namespace counters::detail
