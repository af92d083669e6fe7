// One reader for each JSON format. They throw Malformed. read_results adds the file's name, and the
// date if it is missing.
#pragma once

#include "counters/v1/run.pb.h"
#include "exchange/importing/imported_run.hpp"
#include "exchange/json/json_value.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {

v1::Run read_google_benchmark(const JsonObject& document, ValueBudget& budget);
v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget);

/// These two give runs that are complete and checked.
void read_export(const JsonObject& document, const RunSink& sink);
v1::Run read_own_run(const JsonValue& run);

}  // namespace counters::exchange
