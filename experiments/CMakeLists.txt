pkg_check_modules(libelf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(tomlplusplus REQUIRED IMPORTED_TARGET tomlplusplus>=3.3)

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
