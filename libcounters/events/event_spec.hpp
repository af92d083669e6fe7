// From a list of event names to what perf_event_open needs. Nothing is opened here.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.hpp"
#include "libcounters/events/generic_events.hpp"
#include "libcounters/events/pmu.hpp"

namespace counters::detail {

inline constexpr std::string_view kWallTime = "wall-time";
inline constexpr std::string_view kIpc = "ipc";
inline constexpr std::string_view kNoPmu =
    "this machine has no PMU; use bare metal, or a VM with a virtual PMU (QEMU: -cpu host,pmu=on)";

enum class Counted { kBySoftware, kByCore, kByOtherPmu };

/// An event on one PMU.
struct Target {
  Encoding encoding;
  const Pmu* pmu = nullptr;  ///< Null for software events and where sysfs shows no core PMU.
};

struct EventSpec {
  std::string name;   ///< As the caller spelled it.
  std::string event;  ///< Without aliases and modifiers.
  std::string unit;
  double scale = 1;
  Counted counted = Counted::kByCore;
  std::optional<Scope> scope;  ///< Empty: the widest that is permitted.
  Fallback fallback = Fallback::kNone;
  bool in_kernel = false;       ///< See GenericEvent.
  std::vector<Target> targets;  ///< One, or on a hybrid CPU one for each kind of core.
  std::string reason;           ///< Why there is no target.
  int bundle = 0;               ///< Equal for the events within one pair of braces, else 0.
};

/// Throws Error for an unknown event name. `wall-time` is accepted but left out, as every reading
/// has it. The result points into `pmus`.
std::vector<EventSpec> resolve_events(std::string_view list, const std::vector<Pmu>& pmus);

}  // namespace counters::detail
