counters_library(counters_profile
  PUBLIC counters_engine
  PRIVATE Boost::headers PkgConfig::libdw ${COUNTERS_LIBIBERTY})
