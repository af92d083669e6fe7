// The C API forwards to the C++ one, and lets no exception out.
#include <cstring>

#include "counters/counters.h"
#include "counters/counters.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/regions/region_registry.hpp"

struct counters_group {
  counters::Group group;
  // Also owns the event names that counters_event_name() returns.
  counters::Reading overhead = group.overhead();
};

namespace {

static_assert(COUNTERS_SOURCE_ESTIMATED == static_cast<int>(counters::Source::kEstimated));
static_assert(COUNTERS_SOURCE_SIMULATED == static_cast<int>(counters::Source::kSimulated));
static_assert(COUNTERS_SCOPE_KERNEL == static_cast<int>(counters::Scope::kKernel));
static_assert(COUNTERS_ERROR_SYSTEM == static_cast<int>(counters::ErrorCode::kSystem));
static_assert(COUNTERS_NO_USER_READS == static_cast<std::uint64_t>(counters::Flags::kNoUserReads));

void set_error(counters_error* error, int code, const char* message) {
  if (error == nullptr) return;
  error->code = code;
  std::snprintf(error->message, sizeof error->message, "%s", message);
}

/// Runs `action`, and reports any exception through `error`. Returns whether `action` finished.
template <typename Action>
[[gnu::always_inline]] inline bool attempt(counters_error* error, const Action& action) noexcept {
  try {
    action();
    set_error(error, 0, "");
    return true;
  } catch (const counters::Error& failure) {
    set_error(error, static_cast<int>(failure.code()), failure.what());
  } catch (const std::exception& failure) {
    set_error(error, COUNTERS_ERROR_SYSTEM, failure.what());
  }
  return false;
}

const counters::Reading& reading_of(const counters_group* group) {
  return counters::detail::Access::current_reading(group->group);
}

/// The event's value, or null. The group keeps its reading, so the pointer outlives this call.
[[gnu::always_inline]] inline const counters::Value* find(const counters_group* group,
                                                          const char* event) noexcept {
  const counters::Value* found = nullptr;
  if (group == nullptr || event == nullptr) return found;
  attempt(nullptr, [&] { found = reading_of(group).find(event); });
  return found;
}

bool give(std::optional<double> value, double* out) {
  if (value && out != nullptr) *out = *value;
  return value.has_value();
}

template <typename Text>
void print(FILE* out, const Text& text) noexcept {
  counters_error error;
  if (out == nullptr || attempt(&error, [&] { std::fputs(text().c_str(), out); })) return;
  std::fprintf(out, "%s\n", error.message);
}

std::optional<counters::RegionTotal> find_region(const char* path) noexcept {
  std::optional<counters::RegionTotal> found;
  if (path == nullptr) return found;
  attempt(nullptr, [&] {
    counters::for_each_region([&](const counters::RegionTotal& region) {
      if (region.path == path) found = region;
    });
  });
  return found;
}

std::string_view or_default(const char* events) {
  return events != nullptr ? events : counters::kDefaultEvents;
}

}  // namespace

counters_group* counters_open(const char* events, counters_error* error) {
  return counters_open_with(events, 0, error);
}

counters_group* counters_open_with(const char* events, uint64_t flags, counters_error* error) {
  counters_group* group = nullptr;
  attempt(error, [&] {
    group = new counters_group{counters::Group(or_default(events), counters::Flags{flags})};
  });
  return group;
}

void counters_close(counters_group* group) { delete group; }

void counters_start(counters_group* group) {
  if (group != nullptr) group->group.start();
}

void counters_stop(counters_group* group) {
  if (group != nullptr) group->group.stop();
}

void counters_pause(counters_group* group) {
  if (group != nullptr) group->group.pause();
}

void counters_resume(counters_group* group) {
  if (group != nullptr) group->group.resume();
}

bool counters_value(const counters_group* group, const char* event, double* value) {
  const counters::Value* found = find(group, event);
  return found != nullptr && give(found->value, value);
}

bool counters_value_per(const counters_group* group, const char* event, double items,
                        double* value) {
  std::optional<double> divided;
  if (group == nullptr || event == nullptr) return false;
  attempt(nullptr, [&] { divided = reading_of(group).per(items).value(event); });
  return give(divided, value);
}

bool counters_overhead(const counters_group* group, const char* event, double* value) {
  return group != nullptr && event != nullptr && give(group->overhead.value(event), value);
}

counters_source counters_value_source(const counters_group* group, const char* event) {
  const counters::Value* found = find(group, event);
  return found != nullptr ? static_cast<counters_source>(found->source)
                          : COUNTERS_SOURCE_UNAVAILABLE;
}

counters_scope counters_value_scope(const counters_group* group, const char* event) {
  const counters::Value* found = find(group, event);
  return found != nullptr ? static_cast<counters_scope>(found->scope) : COUNTERS_SCOPE_ALL;
}

const char* counters_reason(const counters_group* group, const char* event) {
  if (group == nullptr || event == nullptr) return "the group or the event's name is NULL";
  const char* reason = "out of memory";
  attempt(nullptr, [&] { reason = reading_of(group).reason(event); });
  return reason;
}

const char* counters_note(const counters_group* group, const char* event) {
  const counters::Value* found = find(group, event);
  return found != nullptr ? found->note.c_str() : "";
}

const char* counters_source_name(counters_source source) {
  return counters::to_string(static_cast<counters::Source>(source));
}

size_t counters_event_count(const counters_group* group) {
  return group != nullptr ? group->overhead.size() : 0;
}

const char* counters_event_name(const counters_group* group, size_t index) {
  return index < counters_event_count(group) ? group->overhead[index].name.c_str() : nullptr;
}

void counters_print(const counters_group* group, FILE* out) {
  if (group != nullptr) print(out, [&] { return reading_of(group).text(); });
}

void counters_print_per(const counters_group* group, double items, FILE* out) {
  if (group != nullptr) print(out, [&] { return reading_of(group).per(items).text(); });
}

void counters_print_json(const counters_group* group, FILE* out) {
  if (group != nullptr) print(out, [&] { return reading_of(group).json() + "\n"; });
}

bool counters_regions_configure(const char* events, uint64_t flags, counters_error* error) {
  return attempt(error,
                 [&] { counters::configure_regions(or_default(events), counters::Flags{flags}); });
}

bool counters_region_begin(const char* name) {
  return name != nullptr && counters::detail::begin_c_region(name);
}

bool counters_region_end(const char* name) {
  return name != nullptr && counters::detail::end_c_region(name);
}

bool counters_region_value(const char* path, const char* event, double* value) {
  const auto region = find_region(path);
  return region && event != nullptr && give(region->reading.value(event), value);
}

counters_source counters_region_source(const char* path, const char* event) {
  const auto region = find_region(path);
  return region && event != nullptr ? static_cast<counters_source>(region->reading.source(event))
                                    : COUNTERS_SOURCE_UNAVAILABLE;
}

uint64_t counters_region_calls(const char* path) {
  const auto region = find_region(path);
  return region ? region->calls : 0;
}

void counters_regions_print(FILE* out) { print(out, counters::regions_text); }

void counters_regions_print_json(FILE* out) {
  print(out, [] { return counters::regions_json() + "\n"; });
}
