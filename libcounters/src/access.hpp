// The private constructors of the public classes, for the library's own use and its tests.
#pragma once

#include <string_view>
#include <vector>

#include "counters/group.hpp"
#include "counters/process.hpp"
#include "counters/reading.hpp"
#include "system.hpp"

namespace counters {

struct Reading::Impl {
  std::vector<Value> values;
  std::size_t measured = 0;  ///< The values before `ipc`.
  std::uint64_t spans = 0;
  bool overhead_subtracted = false;
  std::optional<double> items;  ///< What the values are divided by.
};

namespace detail {

struct Access {
  /// `system` must outlive the group.
  static Group open_group(std::string_view events, Flags flags, System& system);
  static ProcessCounter open_process_counter(std::string_view events, System& system);
  /// Adds `ipc` to `values`.
  static Reading make_reading(std::vector<Value> values, std::uint64_t spans,
                              bool overhead_subtracted = false);
  static const Reading::Impl& contents(const Reading& reading) { return *reading.impl_; }
};

}  // namespace detail
}  // namespace counters
