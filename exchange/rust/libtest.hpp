// Makes a run from what Rust's own benchmark harness printed, or criterion under
// `--output-format bencher`. Throws Malformed.
#pragma once

#include <optional>
#include <string_view>

#include "exchange/importing/pooled_run.hpp"

namespace counters::exchange {

/// `text` must be without colours. Empty if no line is a benchmark's result.
std::optional<v1::Run> read_libtest(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
