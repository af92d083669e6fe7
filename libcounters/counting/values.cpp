#include "libcounters/counting/values.hpp"

#include <algorithm>
#include <system_error>

#include "libcounters/events/diagnosis.hpp"
#include "libcounters/events/event_spec.hpp"

namespace counters::detail {
namespace {

bool is_countable(const PlannedEvent& event) {
  return !event.parts.empty() || event.fallback != Fallback::kNone;
}

void set_number(double number, Source source, Value& value) {
  value.value = number;
  value.source = source;
  if (value.reason.empty()) return;
  value.reason.clear();
  value.is_doubtful_zero = false;
}

[[gnu::noinline]] void set_reason(std::string_view reason, Value& value) {
  value.value.reset();
  value.source = Source::kUnavailable;
  value.reason = reason;
  value.is_doubtful_zero = reason == kNeverCounted;
}

void set_raw(const Count& count, Value& value) {
  value.raw = count.raw;
  value.running = Nanoseconds(count.times_known ? count.running : 0);
  value.enabled = Nanoseconds(count.times_known ? count.running + count.missed : 0);
}

/// The kind of core that the thread stayed on. Empty if it used several kinds, or that is unknown.
std::optional<int> only_core_kind(const Plan& plan, const Totals& totals) {
  if (!plan.watches_all_core_kinds) return std::nullopt;
  std::optional<int> only;
  for (std::size_t group = 0; group < plan.groups.size(); ++group) {
    const int kind = plan.groups[group].core_kind;
    const Count& leader = totals.counts[plan.groups[group].first_count];
    if (kind < 0) continue;
    if (leader.error != 0 || (leader.running > 0 && only.value_or(kind) != kind)) return {};
    if (leader.running > 0) only = kind;
  }
  return only;
}

[[gnu::noinline]] Outcome evaluate_on_hybrid(const Plan& plan, const PlannedEvent& event,
                                             const Totals& totals) {
  const std::optional<int> only_kind = only_core_kind(plan, totals);
  HybridCount sum;
  for (const Part& part : event.parts) {
    const Count& count = totals.counts[part.count];
    if (plan.groups[part.group].core_kind == only_kind) return evaluate(count);
    sum.add(count);
  }
  return sum.evaluate();
}

constexpr std::string_view kNeverRan =
    "it was never on a counter during the span; measure for longer, count fewer events, or free a "
    "counter (stop other profilers; sysctl kernel.nmi_watchdog=0)";

[[gnu::noinline]] void explain(Coverage coverage, int error, Value& value) {
  switch (coverage) {
    case Coverage::kNeverRan:
      return set_reason(kNeverRan, value);
    case Coverage::kTimesUnknown:
      return set_reason(
          "it shared its counter during the span, for a time that user space cannot read; measure "
          "again, which uses read()",
          value);
    case Coverage::kOtherCores:
      return set_reason(
          "it was not counted for part of the span, which may have run on another kind of core; "
          "pin the thread to one kind before opening the group",
          value);
    default:
      return set_reason("reading it failed: " + std::generic_category().message(error), value);
  }
}

/// Whether the event was disabled for the whole span, which shows as times that did not advance. A
/// mapped page's clock can be too coarse to see a very short span, so with user-space reads the
/// span must also be longer than the coarsest tick.
bool was_disabled(const PlannedGroup& group, const Count& count, const Totals& totals) {
  constexpr Nanoseconds kCoarsestTick(1000);
  return count.times_known && count.running + count.missed == 0 &&
         (!group.allows_user_reads || totals.wall > kCoarsestTick * totals.spans);
}

/// Why a count of 0 cannot be trusted, or empty if the event really did not happen.
[[gnu::noinline]] std::string_view doubt_zero(const PlannedGroup& group, const PlannedEvent& event,
                                              Outcome outcome, const Totals& totals) {
  if (was_disabled(group, outcome.count, totals)) {
    return "it was disabled for the whole span; undo prctl(PR_TASK_PERF_EVENTS_DISABLE)";
  }
  if (group.counted != Counted::kBySoftware && counts_any_work(event.blank)) {
    return outcome.coverage == Coverage::kExact ? kDeadPmu : kNeverRan;
  }
  return event.may_be_dead ? kNeverCounted : "";
}

[[gnu::always_inline]] inline void set_from_outcome(const Outcome& outcome,
                                                    const PlannedGroup& group,
                                                    const PlannedEvent& event, const Totals& totals,
                                                    Value& value) {
  set_raw(outcome.count, value);
  if (outcome.coverage != Coverage::kExact && outcome.coverage != Coverage::kScaled) {
    return explain(outcome.coverage, outcome.count.error, value);
  }
  if (outcome.count.raw == 0) {
    const std::string_view doubt = doubt_zero(group, event, outcome, totals);
    if (!doubt.empty()) return set_reason(doubt, value);
  }
  const Source exact =
      group.counted == Counted::kBySoftware ? Source::kSoftware : Source::kHardware;
  set_number(outcome.value * event.scale,
             outcome.coverage == Coverage::kScaled ? Source::kScaled : exact, value);
}

void set_from_parts(const Plan& plan, const PlannedEvent& event, const Totals& totals,
                    Value& value) {
  const Part& part = event.parts.front();
  const PlannedGroup& group = plan.groups[part.group];
  if (group.core_kind < 0) {
    set_from_outcome(evaluate(totals.counts[part.count]), group, event, totals, value);
  } else {
    set_from_outcome(evaluate_on_hybrid(plan, event, totals), group, event, totals, value);
  }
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
  set_number(static_cast<double>(count), Source::kSoftware, value);
}

[[gnu::noinline]] void set_from_fallback(const PlannedEvent& event, const Totals& totals,
                                         Value& value) {
  if (event.fallback == Fallback::kTranslator) {
    value.raw = std::max<std::int64_t>(totals.translated_instructions, 0);
    return set_number(static_cast<double>(value.raw), Source::kSimulated, value);
  }
  if (const auto count = fallback_count(event.fallback, totals)) return set_count(*count, value);
  value.raw = 0;
  set_reason("the fallback failed too (" + event.blank.note + ")", value);
}

void turn_into_cycles(std::optional<double> clock_hz, Value& value) {
  if (!value.value) return;
  value.raw = 0;
  if (clock_hz) return set_number(*value.value * (*clock_hz / 1e9), Source::kEstimated, value);
  set_reason("it cannot be counted here, and the clock speed cannot be probed", value);
}

}  // namespace

std::vector<Value> blank_values(const Plan& plan) {
  std::vector<Value> values;
  for (const PlannedEvent& event : plan.events) values.push_back(event.blank);
  values.push_back({.name = std::string(kWallTime), .event = std::string(kWallTime), .unit = "ns"});
  return values;
}

void set_values(const Plan& plan, const Totals& totals, std::optional<double> clock_hz,
                std::vector<Value>& values) {
  auto value = values.begin();
  for (const PlannedEvent& event : plan.events) {
    if (!event.parts.empty()) {
      set_from_parts(plan, event, totals, *value);
    } else if (event.fallback != Fallback::kNone) {
      set_from_fallback(event, totals, *value);
    }
    if (event.is_estimate) turn_into_cycles(clock_hz, *value);
    ++value;
  }
  set_count(totals.wall.count(), *value);
}

bool set_undisturbed_values(const Plan& plan, UndisturbedSpan span, std::vector<Value>& values) {
  const std::uint64_t ns = span.ns();
  auto value = values.begin();
  for (const PlannedEvent& event : plan.events) {
    const std::uint64_t count = span.count(event.parts.front().count);
    if (count == 0) return false;
    set_raw({.raw = count, .running = ns}, *value);
    set_number(static_cast<double>(count) * event.scale, Source::kHardware, *value++);
  }
  set_count(ns, *value);
  return true;
}

void set_missing(const Plan& plan, std::string_view reason, std::vector<Value>& values) {
  for (std::size_t index = 0; index <= plan.events.size(); ++index) {
    if (index < plan.events.size() && !is_countable(plan.events[index])) continue;
    set_raw({}, values[index]);
    set_reason(reason, values[index]);
  }
}

std::vector<Value> values_of(const Plan& plan, const Totals& totals,
                             std::optional<double> clock_hz) {
  std::vector<Value> values = blank_values(plan);
  set_values(plan, totals, clock_hz, values);
  return values;
}

Value stand_in(Value blank, const Totals& totals, const std::string& reason) {
  const GenericEvent* generic = find_generic_event(blank.event);
  // getrusage covers all privilege levels. That also suits an event with a note, since the note
  // means that its scope was narrowed without the caller asking.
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
  constexpr std::string_view kIncluded = "the overhead is included, as it could not be measured";
  for (std::size_t index = 0; index < overhead.size(); ++index) {
    Value& value = values[index];
    if (!value.value) continue;
    if (const std::optional<double> cost = overhead[index].value) {
      value.value = std::max(0.0, *value.value - *cost * static_cast<double>(spans));
    } else if (!overhead[index].is_doubtful_zero && !value.note.ends_with(kIncluded)) {
      if (!value.note.empty()) value.note += "; ";
      value.note += kIncluded;
    }
  }
}

bool has_estimate(const Plan& plan) {
  return std::any_of(plan.events.begin(), plan.events.end(),
                     [](const PlannedEvent& event) { return event.is_estimate; });
}

}  // namespace counters::detail
