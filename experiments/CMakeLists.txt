counters_library(counters_experiments
  PUBLIC counters_engine
  PRIVATE counters_exchange Boost::headers PkgConfig::libelf PkgConfig::tomlplusplus)
