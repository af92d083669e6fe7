// Makes a run from the output of `perf stat`. Throws Malformed. read_results adds the file's
// name, and the date if it is missing.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/imported_run.hpp"

namespace counters::exchange {

// Each is empty if no line is in its format: that of `-x`, of `-j`, or of neither.
std::optional<v1::Run> read_perf_csv(std::string_view text, ValueBudget& budget);
std::optional<v1::Run> read_perf_json(std::string_view text, ValueBudget& budget);
std::optional<v1::Run> read_perf_text(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
