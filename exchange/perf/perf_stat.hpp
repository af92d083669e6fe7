// Makes a run from the output of `perf stat -x`. Throws Malformed. read_results adds the file's
// name, and the date if it is missing.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/imported_run.hpp"

namespace counters::exchange {

/// Empty if no line is from perf.
std::optional<v1::Run> read_perf_stat(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
