#include "engine/metrics/span_figures.hpp"

#include <map>

#include "engine/metrics/metric_sets.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

using analysis::Figure;

constexpr char kNoProbe[] = "the clock speed cannot be probed here; use a machine with a PMU";

v1::Source to_source(Source source) {
  switch (source) {
    case Source::kHardware:
      return v1::HARDWARE;
    case Source::kScaled:
      return v1::SCALED;
    case Source::kSoftware:
      return v1::SOFTWARE;
    case Source::kEstimated:
      return v1::ESTIMATED;
    default:
      return v1::UNAVAILABLE;
  }
}

v1::Scope to_scope(Scope scope) {
  if (scope == Scope::kAll) return v1::ALL;
  return scope == Scope::kUser ? v1::USER : v1::KERNEL;
}

bool is_event(const Value& value) { return value.name != kWallTime && !is_quotient(value.name); }

Figure estimate_cycles(const Figure& uncounted, v1::Scope scope, const SpanTotals& span) {
  Figure cycles{.name = uncounted.name, .reason = uncounted.reason};
  const bool needs_ticks = scope == v1::USER && !stayed_in_user_space(span);
  if (scope == v1::KERNEL) return cycles;
  if (!span.probed_hz) {
    cycles.reason = kNoProbe;
  } else if (needs_ticks && span.user_ns < kLeastTickedNs) {
    cycles.reason = kUserTimeTooShort;
  } else {
    cycles.value = (needs_ticks ? span.user_ns : span.cpu_ns) * *span.probed_hz / 1e9;
    cycles.source = v1::ESTIMATED;
    cycles.scope = scope;
    cycles.note = std::exchange(cycles.reason, {});
  }
  return cycles;
}

Figure traced_instructions(const Figure& uncounted, v1::Scope scope, const SpanWork& work) {
  Figure instructions = uncounted;
  if (scope == v1::KERNEL) return instructions;
  if (!work.traced.value) {
    if (!work.traced.reason.empty())
      instructions.reason += " (tracing: " + work.traced.reason + ")";
    return instructions;
  }
  instructions.value = *work.traced.value * work.calls;
  instructions.source = v1::TRACED;
  instructions.scope = v1::USER;
  instructions.note = std::exchange(instructions.reason, {});
  return instructions;
}

// Whether the frequency is counted or probed must not vary between samples, so the choice ignores
// the span's system time. A short command shows system time only if a timer tick fell in the
// kernel. Without such a tick, dividing its user-space cycles by all its CPU time would give too
// low a frequency.
Figure frequency(const Figure* counted_cycles, const SpanTotals& span, const SpanWork& work) {
  Figure hz = analysis::own_figure(kFrequency, std::nullopt, v1::UNAVAILABLE);
  const bool cycles_cover_time =
      counted_cycles != nullptr && (counted_cycles->scope == v1::ALL ||
                                    (counted_cycles->scope == v1::USER && work.is_all_user_space));
  if (cycles_cover_time && counted_cycles->value && span.cpu_ns > 0) {
    hz.value = *counted_cycles->value / span.cpu_ns * 1e9;
    hz.source = counted_cycles->source;
  } else if (cycles_cover_time) {
    hz.reason = counted_cycles->value ? "no CPU time was counted" : counted_cycles->reason;
  } else if (span.probed_hz) {
    hz.value = span.probed_hz;
    hz.source = v1::ESTIMATED;
  } else {
    hz.reason = kNoProbe;
  }
  return hz;
}

std::optional<std::size_t> first_of(const std::vector<EventRole>& roles, std::string_view event) {
  const auto found = std::ranges::find(roles, event, &EventRole::event);
  return found != roles.end() ? std::optional<std::size_t>(found - roles.begin()) : std::nullopt;
}

/// Every quotient whose two inputs are among `events`, keyed by the index of the later input.
std::multimap<std::size_t, Figure> quotients(const std::vector<Figure>& events,
                                             const std::vector<EventRole>& roles,
                                             const SpanTotals& span) {
  std::multimap<std::size_t, Figure> found;
  for (const MetricTraits& traits : known_metrics()) {
    if (traits.origin != MetricTraits::kQuotient) continue;
    const auto above = first_of(roles, traits.numerator);
    const auto below = first_of(roles, traits.denominator);
    if (!above || !below) continue;
    const Figure& numerator = events[*above];
    // Estimated cycles must have the numerator's scope, such as user space only.
    const bool estimates = traits.denominator == kCycles && !roles[*below].is_counted;
    Figure quotient = analysis::derive_quotient(
        traits, numerator,
        estimates ? estimate_cycles(span.events[*below], numerator.scope, span) : events[*below]);
    if (quotient.value && estimates && numerator.scope == v1::USER && !stayed_in_user_space(span)) {
      quotient.note = kOfUserSpaceAlone;
    }
    found.emplace(std::max(*above, *below), std::move(quotient));
  }
  return found;
}

}  // namespace

// Tick-based accounting misses short visits to the kernel, so each page fault is assumed to take a
// microsecond of kernel time.
bool stayed_in_user_space(const SpanTotals& span) {
  constexpr double kFaultNs = 1000;
  return std::max(span.faults * kFaultNs, span.system_ns) < 0.01 * span.cpu_ns;
}

std::vector<Figure> event_figures(const Reading& reading) {
  std::vector<Figure> figures;
  for (std::size_t index = 0; index < reading.size(); ++index) {
    const Value& value = reading[index];
    if (!is_event(value)) continue;
    figures.push_back({value.name, value.unit, value.value, to_source(value.source),
                       to_scope(value.scope), value.reason, value.note, false,
                       value.is_doubtful_zero});
  }
  return figures;
}

EventRole role_of(const std::string& name, const std::string& event, bool is_counted) {
  // Nothing stands in for the events of a formula, and no quotient takes them out of their group.
  EventRole role{is_formula_input(name) ? name : event, is_counted};
  if (name.ends_with(":u")) role.asked = v1::USER;
  if (name.ends_with(":k")) role.asked = v1::KERNEL;
  return role;
}

std::vector<EventRole> event_roles(const Reading& trial) {
  std::vector<EventRole> roles;
  for (std::size_t index = 0; index < trial.size(); ++index) {
    const Value& value = trial[index];
    if (is_event(value)) roles.push_back(role_of(value.name, value.event, value.value.has_value()));
  }
  return roles;
}

void add_coverage(const Reading& reading, v1::Evidence& evidence) {
  for (std::size_t index = 0; index < reading.size(); ++index) {
    const Value& value = reading[index];
    if (value.enabled.count() == 0) continue;
    const double coverage = std::chrono::duration<double>(value.running) / value.enabled;
    if (!evidence.has_coverage() || coverage < evidence.coverage()) evidence.set_coverage(coverage);
  }
}

std::vector<Figure> span_figures(const SpanTotals& span, const std::vector<EventRole>& roles,
                                 const SpanWork& work) {
  std::vector<Figure> events = span.events;
  for (std::size_t index = 0; index < events.size(); ++index) {
    const EventRole& role = roles[index];
    if (role.is_counted) continue;
    if (role.event == kCycles) events[index] = estimate_cycles(events[index], role.asked, span);
    if (role.event == kInstructions)
      events[index] = traced_instructions(events[index], role.asked, work);
  }
  const auto cycles = first_of(roles, kCycles);
  const Figure hz =
      frequency(cycles && roles[*cycles].is_counted ? &events[*cycles] : nullptr, span, work);
  std::multimap<std::size_t, Figure> derived = quotients(events, roles, span);

  const double wall_ns = span.wall_ns / work.calls;
  std::vector<Figure> figures{analysis::own_figure(kWallTime, wall_ns, v1::SOFTWARE)};
  if (work.bytes > 0) {
    const double bytes_per_second = static_cast<double>(work.bytes) / wall_ns * 1e9;
    figures.push_back(analysis::own_figure(kThroughput, bytes_per_second, v1::SOFTWARE));
  }
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].value) *events[index].value /= work.calls;
    figures.push_back(events[index]);
    while (auto quotient = derived.extract(index)) figures.push_back(std::move(quotient.mapped()));
  }
  derive_set_metrics(figures);
  figures.push_back(hz);
  return figures;
}

}  // namespace counters::engine
