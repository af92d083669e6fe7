// The part of a comparison that answers `flags`.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// Adds the search's result, and whether the comparison's own rows confirm it.
void add_flag_search(const v1::BuildSpec& spec, v1::Comparison& comparison);

}  // namespace counters::analysis
