// From a meter's totals to values with sources and reasons. Pure.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "counters/reading.hpp"
#include "libcounters/counting/meter.hpp"

namespace counters::detail {

/// A value for each planned event, then wall time, none of them with a number yet.
std::vector<Value> blank_values(const Plan& plan);

// These three overwrite what an earlier call left in `values`, which began as blank_values().
/// Estimates need `clock_hz`. Allocates only for a reason that is longer than the value's last.
void set_values(const Plan& plan, const Totals& totals, std::optional<double> clock_hz,
                std::vector<Value>& values);
/// As set_values() for totals of that span alone, in a third of the instructions. Requires that all
/// events are in the span's group. False, with the values half set, if one of them counted nothing.
bool set_undisturbed_values(const Plan& plan, UndisturbedSpan span, std::vector<Value>& values);
/// An event that could never be counted keeps its own reason.
void set_missing(const Plan& plan, std::string_view reason, std::vector<Value>& values);

std::vector<Value> values_of(const Plan& plan, const Totals& totals,
                             std::optional<double> clock_hz);

/// The value of an event whose counters failed for `reason`: from the totals' usage if that has the
/// same count, else missing.
Value stand_in(Value blank, const Totals& totals, const std::string& reason);

/// For each position, the middle one of the spans' values. Requires at least one span.
std::vector<Value> median_values(const std::vector<std::vector<Value>>& spans);

/// Takes `spans` times the overhead off each value, down to 0 at most.
void subtract_overhead(std::vector<Value>& values, const std::vector<Value>& overhead,
                       std::uint64_t spans);

bool has_estimate(const Plan& plan);

}  // namespace counters::detail
