// Makes runs from the results in a Go benchmark file. Throws Malformed. read_results adds the
// file's name, and the date if it is missing.
#pragma once

#include "exchange/go/go_log.hpp"
#include "exchange/importing/imported_run.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {

void read_go(const GoLog& log, ValueBudget& budget, const RunSink& sink);

/// Reads the runs in plain text. Throws a Doubt for text that only resembles Go's.
void read_go_text(std::string_view text, ValueBudget& budget, const RunSink& sink);

}  // namespace counters::exchange
