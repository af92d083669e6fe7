// Finds the JSON documents among a file's lines, and gives each to the reader of its format.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/lines.hpp"
#include "exchange/importing/value_budget.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {

/// Gives `sink` the runs in `text`. Broken JSON that could be just a log line in a file of another
/// format is not thrown; the first such problem is returned.
std::optional<Malformed> read_json_results(std::string_view text, ValueBudget& budget,
                                           const RunSink& sink);

}  // namespace counters::exchange
