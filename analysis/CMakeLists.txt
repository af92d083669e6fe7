counters_library(counters_analysis
  SOURCES
    src/builds.cpp
    src/causes.cpp
    src/change_points.cpp
    src/comparison.cpp
    src/configurations.cpp
    src/diff.cpp
    src/disturbance.cpp
    src/drift.cpp
    src/figure.cpp
    src/history.cpp
    src/host_history.cpp
    src/matching.cpp
    src/means.cpp
    src/median.cpp
    src/orders.cpp
    src/parameter_differences.cpp
    src/plausibility.cpp
    src/rank_test.cpp
    src/recorder.cpp
    src/reshuffling.cpp
    src/rows.cpp
    src/separate_rows.cpp
    src/sequential.cpp
    src/steadiness.cpp
    src/subsets.cpp
    src/tail.cpp
    src/verdict.cpp
  PUBLIC counters_proto
  PRIVATE Boost::headers)
# Simulations in the tests call these millions of times, in debug builds too.
set_source_files_properties(src/change_points.cpp src/means.cpp src/median.cpp src/reshuffling.cpp
  src/sequential.cpp PROPERTIES COMPILE_OPTIONS -O2)
