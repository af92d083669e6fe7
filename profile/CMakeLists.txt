counters_library(counters_profile
  SOURCES
    src/address_spaces.cpp
    src/assembly.cpp
    src/estimate.cpp
    src/explain.cpp
    src/instructions.cpp
    src/layout.cpp
    src/loops.cpp
    src/module.cpp
    src/names.cpp
    src/recording.cpp
    src/ring.cpp
    src/rows.cpp
    src/sampling.cpp
    src/symbols.cpp
  PUBLIC counters_engine
  PRIVATE Boost::headers PkgConfig::libdw ${COUNTERS_LIBIBERTY})
