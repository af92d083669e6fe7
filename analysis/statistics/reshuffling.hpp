// Tests the changes of a series against random orders of its values. That assumes nothing of the
// noise, so two modes or heavy tails raise no more alarms than normal noise does.
#pragma once

#include <cstddef>
#include <vector>

namespace counters::analysis {

/// Those of `candidates`, ascending indexes at which a level may begin, that the order of `values`
/// bears out. No value weighs more than one that lies `far` from the median. A stretch that lies
/// `gross` from the rest, without overlap, needs no test.
std::vector<std::size_t> confirm_changes(const std::vector<double>& values,
                                         const std::vector<std::size_t>& candidates, double far,
                                         double gross);

}  // namespace counters::analysis
