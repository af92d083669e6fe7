// One reader for each format. They throw Malformed, and leave a run's id, its file's name and a
// missing date to read_results.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "counters/v1/run.pb.h"
#include "go_log.hpp"
#include "imported_run.hpp"
#include "json_value.hpp"

namespace counters::exchange {

std::vector<v1::Run> read_go(const GoLog& log, ValueBudget& budget);
v1::Run read_google_benchmark(const JsonObject& document, ValueBudget& budget);
v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget);
/// Nothing if no line is perf's.
std::optional<v1::Run> read_perf_stat(std::string_view text, ValueBudget& budget);

/// These two give runs that are complete and checked.
std::vector<v1::Run> read_export(const JsonObject& document);
v1::Run read_own_run(const JsonValue& run);

}  // namespace counters::exchange
