// What a measurement gives: for each event a value with its source and scope, or a reason.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "counters/export.h"

namespace counters {

namespace detail {
struct Access;
}

enum class Source {
  kUnavailable = 0,
  kHardware = 1,   ///< Counted by the PMU for the whole span.
  kScaled = 2,     ///< Counted by the PMU for part of the span, and extended to the whole.
  kSoftware = 3,   ///< Counted by the kernel: a software event, getrusage or a clock.
  kEstimated = 4,  ///< CPU time times the probed clock speed. Only with Flags::kEstimateCycles.
  kSimulated = 5,  ///< Counted by the translator, in a pass that counterctl makes without a PMU.
};

/// The privilege levels that a value covers. Values of different scopes do not compare.
enum class Scope { kAll = 0, kUser = 1, kKernel = 2 };

COUNTERS_API const char* to_string(Source source) noexcept;
COUNTERS_API const char* to_string(Scope scope) noexcept;

/// One event of a reading. Later versions may append fields, so the library hands it out by
/// reference only; the reference lives as long as any copy of the reading.
struct Value {
  std::string name;   ///< As the caller spelled it.
  std::string event;  ///< Without aliases and modifiers: `cycles` for `cpu-cycles:u`.
  std::string unit;   ///< Empty for plain counts.
  std::optional<double> value;
  Source source = Source::kUnavailable;
  Scope scope = Scope::kAll;
  std::string reason;  ///< Why there is no value, and the remedy.
  std::string note;    ///< Why the value comes from a fallback, if it does.
  /// The count before scaling, subtracting and dividing. The times are those of the kernel's
  /// event, and zero where the kernel gave none.
  std::uint64_t raw = 0;
  std::chrono::nanoseconds enabled{}, running{};
  /// True if the value is missing only because the event read 0 and has not yet been seen to count.
  /// If the same event has a value in another span, this 0 was a true count.
  bool is_doubtful_zero = false;
};

/// The requested events in order, then `wall-time`, then `ipc` if both of its inputs were
/// requested. Immutable, cheap to copy, and safe to share between threads.
class COUNTERS_API Reading {
 public:
  Reading(const Reading&) noexcept;
  Reading& operator=(const Reading&) noexcept;
  ~Reading();

  std::size_t size() const noexcept;
  /// Requires `index < size()`.
  const Value& operator[](std::size_t index) const noexcept;
  /// The value whose name is `name`, else the first value of the same event under another spelling,
  /// else null.
  const Value* find(std::string_view name) const noexcept;

  std::optional<double> value(std::string_view name) const noexcept;
  Source source(std::string_view name) const noexcept;
  /// Why `name` has no value; empty if it has one.
  const char* reason(std::string_view name) const noexcept;
  std::optional<double> ipc() const noexcept { return value("ipc"); }

  /// How many spans (start or resume, to pause or stop) the values cover.
  std::uint64_t spans() const noexcept;

  /// Every value but `ipc` divided by `items`. Throws Error unless `items` is positive and finite.
  Reading per(double items) const;
  /// The sum of two readings of the same events, each value with the weaker source of the two.
  /// Throws Error if the events differ or if either reading came from per().
  Reading operator+(const Reading& other) const;

  /// A line for each value: the figure and its source, or the reason why there is none. Then the
  /// notes.
  std::string text() const;
  /// One JSON object on one line.
  std::string json() const;

 private:
  friend struct detail::Access;
  struct Impl;
  explicit Reading(std::shared_ptr<const Impl> impl) noexcept;
  std::shared_ptr<const Impl> impl_;
};

COUNTERS_API std::ostream& operator<<(std::ostream& out, const Reading& reading);

}  // namespace counters
