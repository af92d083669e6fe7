counters_library(counters_service EXCEPT ^countersd/
  PUBLIC counters_proto Threads::Threads
  PRIVATE counters_engine Boost::headers PkgConfig::hwloc spdlog::spdlog SQLite::SQLite3)

counters_program(countersd DIRECTORY bin
  SOURCES countersd/arguments.cpp countersd/main.cpp countersd/systemd.cpp
  LINK counters_service counters_engine CLI11::CLI11 PkgConfig::libsystemd spdlog::spdlog)
add_dependencies(countersd counters-worker)
