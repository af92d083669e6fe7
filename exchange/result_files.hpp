// Files of results: other tools' and our own. docs/exchange.md describes each format.
#pragma once

#include <string>

#include "exchange/go/go_writer.hpp"
#include "exchange/json/own_export.hpp"

namespace counters::exchange {

/// Gives `sink` the runs in a file of any format that is known, each as soon as it is read, so that
/// they need not all be in memory; `-` is standard input. Each passes check_foreign_run. Our own
/// come back as they were. Another tool's are DONE, have `spec.imported`, and an id that depends
/// only on their results. Throws an INVALID Failure that starts with `FILE:LINE:`, or with `FILE:`
/// where no line is to blame, perhaps after some runs.
void read_results(const std::string& path, const RunSink& sink);

}  // namespace counters::exchange
