// From what `perf stat -x` printed to a run. It throws Malformed, and leaves the file's name and a
// missing date to read_results.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/imported_run.hpp"

namespace counters::exchange {

/// Nothing if no line is perf's.
std::optional<v1::Run> read_perf_stat(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
