counters_library(counters_analysis
  PUBLIC counters_proto
  PRIVATE Boost::headers)
# Simulations in the tests call these millions of times, in debug builds too.
set_source_files_properties(compare/means.cpp statistics/change_points.cpp statistics/median.cpp
  statistics/reshuffling.cpp statistics/sequential.cpp PROPERTIES COMPILE_OPTIONS -O2)
