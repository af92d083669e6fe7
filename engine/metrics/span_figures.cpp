#include "engine/metrics/span_figures.hpp"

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

bool is_event(const Value& value) { return value.name != kWallTime && value.name != kIpc; }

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

// The source must not depend on the sample. A short command shows system time only if a tick fell
// in the kernel, and without one its user-space cycles over all its CPU time would read low.
Figure frequency(const Figure* counted_cycles, const SpanTotals& span, const SpanWork& work) {
  Figure hz{.name = kFrequency, .unit = "Hz"};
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

std::optional<std::size_t> first_of(const std::vector<EventRole>& roles, EventRole::Kind kind) {
  for (std::size_t index = 0; index < roles.size(); ++index) {
    if (roles[index].kind == kind) return index;
  }
  return std::nullopt;
}

}  // namespace

// Ticks miss short visits to the kernel, so each page fault is taken as a microsecond there.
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
  EventRole role{.is_counted = is_counted};
  if (event == "cycles") role.kind = EventRole::kCycles;
  if (event == "instructions") role.kind = EventRole::kInstructions;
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
    if (role.is_counted || role.kind == EventRole::kOther) continue;
    events[index] = role.kind == EventRole::kCycles
                        ? estimate_cycles(events[index], role.asked, span)
                        : traced_instructions(events[index], role.asked, work);
  }
  const auto cycles = first_of(roles, EventRole::kCycles);
  const auto instructions = first_of(roles, EventRole::kInstructions);
  const bool counts_cycles = cycles && roles[*cycles].is_counted;
  const Figure hz = frequency(counts_cycles ? &events[*cycles] : nullptr, span, work);
  std::optional<Figure> ipc;
  if (cycles && instructions) {
    const Figure& executed = events[*instructions];
    ipc = analysis::derive_ipc(
        executed, counts_cycles ? events[*cycles]
                                : estimate_cycles(span.events[*cycles], executed.scope, span));
    if (ipc->value && !counts_cycles && executed.scope == v1::USER && !stayed_in_user_space(span)) {
      ipc->note = kOfUserSpaceAlone;
    }
  }

  const double wall_ns = span.wall_ns / work.calls;
  std::vector<Figure> figures{{kWallTime, "ns", wall_ns, v1::SOFTWARE}};
  if (work.bytes > 0) {
    figures.push_back(
        {kThroughput, "bytes/s", static_cast<double>(work.bytes) / wall_ns * 1e9, v1::SOFTWARE});
  }
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].value) *events[index].value /= work.calls;
    figures.push_back(events[index]);
    if (ipc && index == std::max(*cycles, *instructions)) figures.push_back(*ipc);
  }
  figures.push_back(hz);
  return figures;
}

}  // namespace counters::engine
