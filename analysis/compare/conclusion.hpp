// The part of a comparison that sums up its rows: the totals, the verdict and the gate.
#pragma once

#include <algorithm>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// How the sides were measured.
enum class Pairing { kTogether, kSeparate };

/// Requires the comparison's rows and its unmatched benchmarks.
void conclude(const v1::CompareSpec& spec, Pairing pairing, v1::Comparison& comparison);

/// The first of `from_gravest` that is among `values`, else the last.
template <typename Value>
Value gravest(const std::vector<Value>& values, std::initializer_list<Value> from_gravest) {
  return *std::find_first_of(from_gravest.begin(), from_gravest.end() - 1, values.begin(),
                             values.end());
}

v1::Comparison::Gate gravest_gate(const std::vector<v1::Comparison::Gate>& gates);

}  // namespace counters::analysis
