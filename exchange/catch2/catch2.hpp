// Makes a run from the XML reports of Catch2, versions 2 and 3. Throws Malformed.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/pooled_run.hpp"

namespace counters::exchange {

/// Pools all reports in `text`. Empty if none has a benchmark.
std::optional<v1::Run> read_catch2(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
