// CPU vendors' event names, through libpfm4. No other file includes libpfm4's headers.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/reading.hpp"
#include "libcounters/events/pmu.hpp"

namespace counters::detail {

struct NativeEvent {
  Encoding encoding;
  std::optional<Scope> scope;  ///< Set if libpfm4's own modifiers narrowed the scope.
};

/// Empty if the tables for this machine lack the name. Throws Error for a known event with a wrong
/// unit mask or modifier.
std::optional<NativeEvent> encode_native_event(std::string_view name);

/// Whether `name` is an event of any CPU that libpfm4 knows.
bool is_event_of_some_cpu(std::string_view name);
/// Whether libpfm4 has an event table for this CPU. False on CPUs newer than libpfm4.
bool has_native_table();
/// Why the name of another CPU's event cannot be counted, and the remedy.
std::string explain_foreign_event();

struct NativeName {
  std::string name, description;
};

/// The events of this CPU, with each of their unit masks.
std::vector<NativeName> native_event_names();

}  // namespace counters::detail
