// One reader for each format. They throw Malformed, and leave the file's name and a missing date to
// read_results.
#pragma once

#include <optional>
#include <string_view>

#include "counters/v1/run.pb.h"
#include "exchange/result_files.hpp"
#include "go_log.hpp"
#include "imported_run.hpp"
#include "json_value.hpp"

namespace counters::exchange {

void read_go(const GoLog& log, ValueBudget& budget, const RunSink& sink);
v1::Run read_google_benchmark(const JsonObject& document, ValueBudget& budget);
v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget);
/// Nothing if no line is perf's.
std::optional<v1::Run> read_perf_stat(std::string_view text, ValueBudget& budget);

/// These two give runs that are complete and checked.
void read_export(const JsonObject& document, const RunSink& sink);
v1::Run read_own_run(const JsonValue& run);

}  // namespace counters::exchange
