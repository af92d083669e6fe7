counters_library(counters_exchange
  PUBLIC counters_proto
  PRIVATE counters_analysis nlohmann_json::nlohmann_json)
