counters_library(counters_experiments
  SOURCES
    src/build_searches.cpp
    src/builder.cpp
    src/machine_code.cpp
    src/revision.cpp
    src/sides.cpp
    src/suite.cpp
    src/suite_file.cpp
    src/templates.cpp
  PUBLIC counters_engine
  PRIVATE counters_exchange Boost::headers PkgConfig::libelf PkgConfig::tomlplusplus)
