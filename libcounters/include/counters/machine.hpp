// What this machine offers: its event names and its clock speed.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/export.h"

namespace counters {

enum class EventKind {
  kHardware,  ///< One of perf's generic hardware events.
  kCache,     ///< One of perf's generic cache events.
  kSoftware,
  kPmu,     ///< Published by a PMU driver in sysfs.
  kNative,  ///< From libpfm4's table for this CPU.
};

using EventVisitor =
    std::function<void(std::string_view name, EventKind kind, std::string_view description)>;

/// Visits every event that has a name on this machine. Only opening an event shows whether it can
/// be counted.
COUNTERS_API void for_each_event(const EventVisitor& visit);

/// The names that the values of a group of `events` would have, without opening anything.
/// Throws Error as the constructor of Group does.
COUNTERS_API std::vector<std::string> event_names(std::string_view events);

/// The clock speed of the calling thread's core in Hz, estimated in about 0.1 ms by timing a chain
/// of dependent additions. Empty on architectures other than x86-64 and arm64.
COUNTERS_API std::optional<double> probe_clock_speed() noexcept;

}  // namespace counters
