pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus>=3.3)

counters_library(counters_experiments
  SOURCES
    src/revision.cpp
    src/sides.cpp
    src/suite.cpp
    src/suite_file.cpp
    src/templates.cpp
  PUBLIC counters_engine
  PRIVATE counters_exchange Boost::headers PkgConfig::tomlplusplus)
