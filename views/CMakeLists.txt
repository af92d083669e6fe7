counters_library(counters_views EXCEPT ^html/
  PUBLIC counters_proto
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
add_subdirectory(html)
