counters_library(counters_analysis
  SOURCES
    src/causes.cpp
    src/comparison.cpp
    src/disturbance.cpp
    src/figure.cpp
    src/median.cpp
    src/orders.cpp
    src/recorder.cpp
    src/sequential.cpp
    src/steadiness.cpp
    src/verdict.cpp
  PUBLIC counters_proto
  PRIVATE Boost::headers)
# Simulations in the tests call these millions of times, in debug builds too.
set_source_files_properties(src/median.cpp src/sequential.cpp PROPERTIES COMPILE_OPTIONS -O2)
