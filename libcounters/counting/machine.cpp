#include "counters/machine.hpp"

#include <algorithm>

#include "libcounters/events/event_spec.hpp"
#include "libcounters/events/native_events.hpp"
#include "libcounters/events/text.hpp"
#include "libcounters/kernel/system.hpp"

namespace counters {

void for_each_event(const EventVisitor& visit) {
  for (const detail::GenericEvent& event : detail::generic_events()) {
    EventKind kind = EventKind::kHardware;
    if (event.type == PERF_TYPE_SOFTWARE) kind = EventKind::kSoftware;
    if (event.type == PERF_TYPE_HW_CACHE) kind = EventKind::kCache;
    visit(event.name, kind, event.description);
  }
  for (const detail::Pmu& pmu : detail::read_pmus(detail::linux_system().root())) {
    for (const std::string& alias : pmu.aliases()) {
      visit(pmu.name + "/" + alias + "/", EventKind::kPmu,
            detail::read_line(pmu.directory / "events" / alias).value_or(""));
    }
  }
  for (const detail::NativeName& native : detail::native_event_names()) {
    visit(native.name, EventKind::kNative, native.description);
  }
}

std::vector<std::string> event_names(std::string_view events) {
  const std::vector<detail::Pmu> pmus = detail::read_pmus(detail::linux_system().root());
  std::vector<std::string> names;
  for (detail::EventSpec& spec : detail::resolve_events(events, pmus)) {
    names.push_back(std::move(spec.name));
  }
  return names;
}

}  // namespace counters
