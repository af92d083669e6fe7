counters_test(exchange_test
  SOURCES
    export_test.cpp
    files_test.cpp
    go_test.cpp
    incomplete_runs_test.cpp
    json_tools_test.cpp
    many_samples_test.cpp
    perf_stat_test.cpp
  LINK counters_exchange counters_formats)
target_include_directories(exchange_test PRIVATE ..)
target_compile_definitions(exchange_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures/")
