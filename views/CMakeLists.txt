counters_library(counters_views EXCEPT ^html/
  PUBLIC counters_proto
  PRIVATE Boost::headers)
add_subdirectory(html)
