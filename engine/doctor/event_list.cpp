#include "engine/doctor/event_list.hpp"

#include <boost/algorithm/string/predicate.hpp>

#include "base/text.hpp"
#include "counters/counters.hpp"
#include "engine/metrics/span_figures.hpp"

namespace counters::engine {
namespace {

const char* kind_name(EventKind kind) {
  switch (kind) {
    case EventKind::kHardware:
      return "hardware";
    case EventKind::kCache:
      return "cache";
    case EventKind::kSoftware:
      return "software";
    case EventKind::kPmu:
      return "pmu";
    default:
      return "native";
  }
}

analysis::Figure try_event(std::string_view name) {
  try {
    return event_figures(Group(name).measure([] { return probe_clock_speed(); })).at(0);
  } catch (const Error& error) {
    return {.reason = error.what()};  // A listed name may still need a term or a unit mask.
  }
}

}  // namespace

v1::EventList list_events(const v1::EventsRequest& request) {
  const Group held("task-clock");  // Opening the first event of a system is slow each time.
  v1::EventList list;
  for_each_event([&](std::string_view name, EventKind kind, std::string_view description) {
    if (kind == EventKind::kNative && !request.native() && request.pattern().empty()) return;
    if (!boost::icontains(name, request.pattern())) return;
    const analysis::Figure figure = try_event(name);
    v1::EventList::Event& event = *list.add_events();
    event.set_name(printable(name));
    event.set_kind(kind_name(kind));
    event.set_description(printable(description));
    event.set_source(figure.source);
    if (figure.value) {
      event.set_scope(figure.scope);
    } else {
      event.set_reason(printable(figure.reason));
    }
  });
  return list;
}

}  // namespace counters::engine
