// One reader for each JSON format. They throw Malformed. read_results adds the file's name, and the
// date if it is missing.
#pragma once

#include "counters/v1/run.pb.h"
#include "exchange/importing/pooled_run.hpp"
#include "exchange/json/json_value.hpp"
#include "exchange/run_streams.hpp"

namespace counters::exchange {

v1::Run read_google_benchmark(const JsonObject& document, ValueBudget& budget);
v1::Run read_hyperfine(const JsonObject& document, ValueBudget& budget);
v1::Run read_pytest_benchmark(const JsonObject& document, ValueBudget& budget);
v1::Run read_jmh(const JsonValue& results, ValueBudget& budget);

/// These three add to a run that all of a file's documents of that format share.
void read_criterion_message(const JsonObject& message, PooledRun& run);
void read_bencher(const JsonObject& document, PooledRun& run);
void read_action_entries(const JsonValue& entries, PooledRun& run);

inline constexpr char kBencher[] = "bencher";
inline constexpr char kBenchmarkAction[] = "github-action-benchmark";

/// These two give runs that are complete and checked.
void read_export(const JsonObject& document, const RunSink& sink);
v1::Run read_own_run(const JsonValue& run);

}  // namespace counters::exchange
