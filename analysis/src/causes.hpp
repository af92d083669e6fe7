// What moved when a time changed: time is instructions, times cycles per instruction, over the
// clock speed, plus waiting.
#pragma once

#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// `rows` are those of one pair of cases. Adds causes to that of wall time, if it changed.
void add_causes(std::vector<v1::Comparison::Row>& rows);

}  // namespace counters::analysis
