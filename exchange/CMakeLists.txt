counters_library(counters_exchange
  SOURCES
    src/file_text.cpp
    src/go_line.cpp
    src/go_log.cpp
    src/go_runs.cpp
    src/go_writer.cpp
    src/google_benchmark.cpp
    src/hyperfine.cpp
    src/imported_case.cpp
    src/imported_run.cpp
    src/json_document.cpp
    src/json_results.cpp
    src/json_value.cpp
    src/lines.cpp
    src/own_export.cpp
    src/perf_line.cpp
    src/perf_stat.cpp
    src/result_files.cpp
    src/unique_names.cpp
    src/value_budget.cpp
  PUBLIC counters_proto
  PRIVATE counters_analysis nlohmann_json::nlohmann_json)
