// The private constructors of the public classes, for the library's own use and its tests.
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
  /// Sets `ipc` from the first pair that gives a value, else from the first pair.
  [[gnu::visibility("hidden")]] void derive_ipc();

  struct IpcInputs {
    std::size_t instructions, cycles;
  };

  std::vector<Value> values;
  std::size_t measured = 0;  ///< The values before `ipc`.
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
  /// Adds `ipc` to `values`.
  static Reading make_reading(std::vector<Value> values, std::uint64_t spans,
                              bool overhead_subtracted = false);
  static const Reading::Impl& contents(const Reading& reading) { return *reading.impl_; }
  /// The contents of a reading that has no copy, which may therefore be overwritten; else null.
  static Reading::Impl* contents_unless_shared(Reading& reading) noexcept {
    if (reading.impl_.use_count() != 1) return nullptr;
    // The last copy may just have been read and destroyed by another thread.
    std::atomic_thread_fence(std::memory_order_acquire);
    return const_cast<Reading::Impl*>(reading.impl_.get());
  }
  /// Group::reading() without the copy. It is valid until the group's next span.
  static const Reading& current_reading(const Group& group);
};

}  // namespace detail
}  // namespace counters
