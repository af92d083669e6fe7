counters_library(counters_analysis
  SOURCES src/disturbance.cpp src/figure.cpp src/median.cpp src/recorder.cpp src/steadiness.cpp
  PUBLIC counters_proto
  PRIVATE Boost::headers)
