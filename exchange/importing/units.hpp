// The units that other tools write, and the metrics that they stand for.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "analysis/evidence/figure.hpp"

namespace counters::exchange {

inline constexpr std::string_view kOperationRate = "ops/s";

/// Empty unless `unit` is a unit of time, such as `us` or `seconds`.
std::optional<double> nanoseconds_in(std::string_view unit);

/// The figure of a value that has nothing but its unit to say what it is. A time, also one per
/// operation, is the wall time. Rates are converted to rates per second, and a rate of bytes is the
/// throughput. Any other unit is the name of its metric.
analysis::Figure figure_by_unit(double value, std::string_view unit);

}  // namespace counters::exchange
