counters_library(counters_exchange
  PUBLIC counters_proto
  PRIVATE counters_analysis Boost::headers nlohmann_json::nlohmann_json)
