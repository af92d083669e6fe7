#include "libcounters/counting/fallbacks.hpp"

#include <algorithm>

#include "libcounters/events/text.hpp"
#include "libcounters/kernel/translation.hpp"

namespace counters::detail {
namespace {

/// Whether getrusage covers the right threads. With kChildren it does so only if the process has
/// one thread now, since it cannot tell threads started after the open from those started before.
bool usage_fits(Flags flags, System& system) {
  return !has(flags, Flags::kChildren) || read_status(system.root(), "Threads") == "1";
}

/// Whether the system keeps the count that `fallback` needs. Every process has had page faults by
/// now, so a count of 0 means that a sandbox leaves them out of getrusage.
bool is_kept(Fallback fallback, System& system) {
  if (fallback == Fallback::kNone) return false;
  if (fallback == Fallback::kCpuTime || fallback == Fallback::kSwitches) return true;
  const std::optional<Usage> usage = system.usage(true);
  return usage && usage->minor_faults > 0;
}

bool is_narrowed(const EventSpec& spec) { return spec.scope.value_or(Scope::kAll) != Scope::kAll; }

/// The reason why the event itself cannot be counted becomes part of the note.
void note_fallback(const std::string& source, Value& blank) {
  blank.scope = Scope::kAll;
  blank.note = source + ": " + blank.reason;
  blank.reason.clear();
}

void fall_back(PlannedEvent& event, const EventSpec& spec, Flags flags, System& system) {
  if (!event.parts.empty()) return event.blank.reason.clear();
  event.blank.note.clear();
  const bool is_clock = spec.fallback == Fallback::kCpuTime;
  const bool needs_split = is_narrowed(spec) && !is_clock && !spec.in_kernel;
  if (!is_kept(spec.fallback, system) || needs_split || !usage_fits(flags, system)) return;
  event.fallback = spec.fallback;
  note_fallback(is_clock ? "from the CPU clock" : "from getrusage", event.blank);
}

/// A PMU would count the translator's instructions too.
void take_from_translator(PlannedEvent& event, const EventSpec& spec, Flags flags) {
  event.parts.clear();
  event.may_be_dead = false;
  event.blank.note.clear();
  event.blank.reason = "the translator counts only one thread's instructions in user space";
  if (has(flags, Flags::kChildren) || spec.scope == Scope::kKernel) return;
  event.fallback = Fallback::kTranslator;
  event.blank.scope = Scope::kUser;
  event.blank.reason.clear();
}

void estimate_cycles(Plan& plan, const std::vector<EventSpec>& specs, bool can_use_cpu_clock) {
  const auto clock = std::ranges::find_if(plan.events, [](const PlannedEvent& event) {
    return event.blank.event == "task-clock" && !event.parts.empty();
  });
  for (std::size_t index = 0; index < specs.size(); ++index) {
    PlannedEvent& event = plan.events[index];
    if (event.blank.event != "cycles" || !event.parts.empty() || is_narrowed(specs[index]))
      continue;
    if (clock != plan.events.end()) {
      event.parts = clock->parts;
    } else if (can_use_cpu_clock) {
      event.fallback = Fallback::kCpuTime;
    } else {
      continue;
    }
    event.is_estimate = true;
    note_fallback("CPU time times the probed clock speed", event.blank);
  }
}

}  // namespace

void add_fallbacks(Plan& plan, const std::vector<EventSpec>& specs, Flags flags, System& system) {
  for (std::size_t index = 0; index < specs.size(); ++index) {
    fall_back(plan.events[index], specs[index], flags, system);
    if (plan.events[index].blank.event == "instructions" && is_translated())
      take_from_translator(plan.events[index], specs[index], flags);
  }
  if (has(flags, Flags::kEstimateCycles)) estimate_cycles(plan, specs, usage_fits(flags, system));
}

}  // namespace counters::detail
