// perf's generic event names, which mean the same on every machine.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace counters::detail {

/// What can stand in for a software event where perf_event_open cannot count it.
enum class Fallback {
  kNone,
  kCpuTime,
  kFaults,
  kMinorFaults,
  kMajorFaults,
  kSwitches,
  kTranslator
};

struct GenericEvent {
  std::string name;
  std::string_view alias;
  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::string description;
  std::string_view arm_alias;  ///< Its name among the sysfs events of an Arm PMU.
  Fallback fallback = Fallback::kNone;
  bool in_kernel = false;  ///< It happens in the kernel, so it reads 0 when that is excluded.
};

const std::vector<GenericEvent>& generic_events();
/// Null if there is none.
const GenericEvent* find_generic_event(std::string_view name) noexcept;
const GenericEvent* find_generic_event(std::uint32_t type, std::uint64_t config) noexcept;

}  // namespace counters::detail
