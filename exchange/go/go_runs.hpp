// From the results in a Go file to runs. It throws Malformed, and leaves the file's name and a
// missing date to read_results.
#pragma once

#include "exchange/go/go_log.hpp"
#include "exchange/importing/imported_run.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {

void read_go(const GoLog& log, ValueBudget& budget, const RunSink& sink);

}  // namespace counters::exchange
