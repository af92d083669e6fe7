// Access to the private parts of the public classes, for the library itself and its tests.
#pragma once

#include <atomic>
#include <string_view>
#include <vector>

#include "counters/group.hpp"
#include "counters/process.hpp"
#include "counters/reading.hpp"
#include "libcounters/kernel/system.hpp"

namespace counters {

struct Reading::Impl {
  /// Sets `ipc` from the first of `ipc_inputs` that gives a value. If none does, `ipc` gets the
  /// first pair's reason.
  [[gnu::visibility("hidden")]] void derive_ipc();

  struct IpcInputs {
    std::size_t instructions, cycles;
  };

  std::vector<Value> values;
  std::size_t measured = 0;  ///< The number of values that precede `ipc`.
  std::vector<IpcInputs> ipc_inputs;
  std::uint64_t spans = 0;
  bool overhead_subtracted = false;
  std::optional<double> items;  ///< What the values are divided by.
};

namespace detail {

struct Access {
  /// `system` must outlive the group.
  static Group open_group(std::string_view events, Flags flags, System& system);
  static ProcessCounter open_process_counter(std::string_view events, System& system);
  /// Makes a reading of `values`, and appends `ipc` if they include cycles and instructions.
  static Reading make_reading(std::vector<Value> values, std::uint64_t spans,
                              bool overhead_subtracted = false);
  static const Reading::Impl& contents(const Reading& reading) { return *reading.impl_; }
  /// The reading's contents, for overwriting. Null if a copy of the reading shares them.
  static Reading::Impl* contents_unless_shared(Reading& reading) noexcept {
    if (reading.impl_.use_count() != 1) return nullptr;
    // Another thread may just have read and destroyed the last copy. Order its reads before our
    // writes.
    std::atomic_thread_fence(std::memory_order_acquire);
    return const_cast<Reading::Impl*>(reading.impl_.get());
  }
  /// Group::reading() without the copy. It is valid until the group's next span.
  static const Reading& current_reading(const Group& group);
};

}  // namespace detail
}  // namespace counters
