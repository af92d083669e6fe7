// Files of results: other tools' and our own. docs/exchange.md describes each format.
#pragma once

#include <string>
#include <vector>

#include "exchange/go/go_writer.hpp"
#include "exchange/json/own_export.hpp"

namespace counters::exchange {

/// Reads a file in any known format, or a folder of criterion; `-` is standard input. Gives each
/// run to `sink` as soon as it is read, so that the runs need not all be in memory. Every run
/// passes check_foreign_run. Our own runs come back as they were exported. Another tool's runs are
/// DONE, have `spec.imported`, and have an id that depends only on their results.
///
/// Throws an INVALID Failure, possibly after some runs were delivered. The message starts with
/// `FILE:LINE:`, or with `FILE:` if no line is to blame.
void read_results(const std::string& path, const RunSink& sink);

/// The same for what a program printed, which `shown` names in messages. Text that is in no known
/// format gives no runs, and no error. Formats that other text can match by chance need a sign that
/// they tell of performance: a time or a rate in generic JSON, a common event in `perf stat -x`.
std::vector<v1::Run> read_printed_results(std::string text, const std::string& shown);

}  // namespace counters::exchange
