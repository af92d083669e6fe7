// The sets of `--metrics`. The events of a formula are counted in braces with its label, so their
// names alone say which formula they are for, also when they come from a program's regions.
#pragma once

#include "analysis/evidence/figure.hpp"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// The events of a set, as a part of a list. Throws an INVALID Failure for an unknown set.
std::string events_of_set(std::string_view set, const Path& root = "/");

/// Whether an event of this name is counted only for a formula.
bool is_formula_input(std::string_view name);

/// Replaces the figures of such events by the metrics that they give.
void derive_set_metrics(std::vector<analysis::Figure>& figures);

}  // namespace counters::engine
