// What moved when a time changed: time is instructions, times cycles per instruction, over the
// clock speed and the cores in use, plus waiting.
#pragma once

#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// `rows` are those of one pair of cases, and `cpu` is their CPU time. Adds causes to the row of
/// wall time, if that changed.
void add_causes(const v1::Comparison::Row& cpu, std::vector<v1::Comparison::Row>& rows);

}  // namespace counters::analysis
