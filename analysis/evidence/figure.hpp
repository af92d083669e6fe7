// One metric of one sample: a value with its source, or a reason.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"
#include "proto/metrics.hpp"

namespace counters::analysis {

struct Figure {
  std::string name;
  std::string unit;
  std::optional<double> value;
  v1::Source source = v1::UNAVAILABLE;
  v1::Scope scope = v1::ALL;
  std::string reason;  ///< Why there is no value.
  std::string note;    ///< Why the value comes from a fallback.
  bool is_upper_bound = false;
  /// It has no value as it read 0, and the event may be dead. It is 0 if the event counts
  /// elsewhere.
  bool is_doubtful_zero = false;
};

/// The source of a value that is derived from two others.
v1::Source weakest(v1::Source a, v1::Source b);
/// Equal for sources whose values may be compared. A count that was scaled is still that count.
v1::Source kind_of(v1::Source source);

/// The metric of `traits`, which is a quotient. Missing unless both inputs are present and of one
/// scope.
Figure derive_quotient(const MetricTraits& traits, const Figure& numerator,
                       const Figure& denominator);

/// Of a metric that the product makes itself, with its unit.
Figure own_figure(std::string_view name, std::optional<double> value, v1::Source source,
                  v1::Scope scope = v1::ALL);

/// Requires that `figures` has one of that name.
const Figure& figure_named(const std::vector<Figure>& figures, std::string_view name);

}  // namespace counters::analysis
