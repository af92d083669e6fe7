// A permutation test for the change points of a series. It assumes no distribution of the noise, so
// two modes or heavy tails raise no more false alarms than normal noise does.
#pragma once

#include <cstddef>
#include <vector>

namespace counters::analysis {

/// Returns the `candidates` that the test confirms. Candidates are ascending indexes into `values`
/// at which a level may begin. Values are clipped to within `far` of the median. A stretch whose
/// median is at least `gross` from that of the rest, and which does not overlap the rest, needs no
/// test.
std::vector<std::size_t> confirm_changes(const std::vector<double>& values,
                                         const std::vector<std::size_t>& candidates, double far,
                                         double gross);

}  // namespace counters::analysis
