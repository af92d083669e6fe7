// Pure functions that turn a meter's totals into values with sources and reasons.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "counters/reading.hpp"
#include "libcounters/counting/meter.hpp"

namespace counters::detail {

/// A value for each planned event, then wall time, none of them with a number yet.
std::vector<Value> blank_values(const Plan& plan);

// The next three functions update `values` in place. It must have come from blank_values(), and may
// hold the results of an earlier call.
/// `clock_hz` is needed for estimated cycles. Allocates only if a value gets a longer reason than
/// it had before.
void set_values(const Plan& plan, const Totals& totals, std::optional<double> clock_hz,
                std::vector<Value>& values);
/// A fast path for a single undisturbed span: the same result as set_values(), in a third of the
/// instructions. Requires that all events are in the span's group. If any event counted nothing,
/// returns false and leaves `values` partly set.
bool set_undisturbed_values(const Plan& plan, UndisturbedSpan span, std::vector<Value>& values);
/// Replaces the values by `reason`. An event that could never be counted keeps its own reason.
void set_missing(const Plan& plan, std::string_view reason, std::vector<Value>& values);

std::vector<Value> values_of(const Plan& plan, const Totals& totals,
                             std::optional<double> clock_hz);

/// The value of an event whose counters failed for `reason`. It is taken from the getrusage data in
/// `totals` if that has an equivalent count, and is missing otherwise.
Value stand_in(Value blank, const Totals& totals, const std::string& reason);

/// The median of each event's values across `spans`. Requires at least one span.
std::vector<Value> median_values(const std::vector<std::vector<Value>>& spans);

/// Subtracts `spans` times the overhead from each value, without going below 0.
void subtract_overhead(std::vector<Value>& values, const std::vector<Value>& overhead,
                       std::uint64_t spans);

bool has_estimate(const Plan& plan);

}  // namespace counters::detail
