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

}  // namespace counters::analysis
