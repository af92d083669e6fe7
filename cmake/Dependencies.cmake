# Finds all that the programs are built on, and names everything that is missing at once.
include_guard(GLOBAL)

set(missing "")
# counters_need(FOUND_VARIABLE DESCRIPTION)
macro(counters_need found description)
  if(NOT ${found})
    string(APPEND missing "\n  ${description}")
  endif()
endmacro()

find_package(Threads REQUIRED)
# CMake has given up its own search for Boost, and packages of the headers alone may bring none.
find_path(COUNTERS_BOOST_INCLUDE_DIR boost/asio.hpp)
counters_need(COUNTERS_BOOST_INCLUDE_DIR "Boost 1.74, its headers")
add_library(Boost::headers INTERFACE IMPORTED)
target_include_directories(Boost::headers INTERFACE ${COUNTERS_BOOST_INCLUDE_DIR})
find_package(CLI11 2.1 QUIET)
counters_need(CLI11_FOUND "CLI11 2.1")
find_package(fmt QUIET)
counters_need(fmt_FOUND "fmt")
find_path(COUNTERS_HIGHWAY_INCLUDE_DIR hwy/highway.h)
counters_need(COUNTERS_HIGHWAY_INCLUDE_DIR "Highway, its headers")
find_library(COUNTERS_LIBIBERTY iberty)
counters_need(COUNTERS_LIBIBERTY "libiberty")
find_library(COUNTERS_PFM_LIBRARY pfm)
counters_need(COUNTERS_PFM_LIBRARY "libpfm4")
find_package(nlohmann_json 3.9 QUIET)
counters_need(nlohmann_json_FOUND "nlohmann-json 3.9")
find_package(spdlog QUIET)
counters_need(spdlog_FOUND "spdlog")
find_package(SQLite3 3.35 QUIET)
counters_need(SQLite3_FOUND "SQLite 3.35")

# From version 22 on protobuf needs Abseil, which only its own configuration knows.
set(protobuf_MODULE_COMPATIBLE ON)
find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND)
  find_package(Protobuf QUIET)
endif()
counters_need(Protobuf_FOUND "protobuf")
counters_need(Protobuf_PROTOC_EXECUTABLE "protoc")

find_package(PkgConfig QUIET)
counters_need(PKG_CONFIG_FOUND "pkg-config, to look for elfutils, hwloc, libsystemd and toml++")
if(PKG_CONFIG_FOUND)
  pkg_check_modules(libelf QUIET IMPORTED_TARGET libelf)
  pkg_check_modules(libdw QUIET IMPORTED_TARGET libdw libelf)
  counters_need(libdw_FOUND "elfutils: libdw and libelf")
  pkg_check_modules(hwloc QUIET IMPORTED_TARGET hwloc>=2.5)
  counters_need(hwloc_FOUND "hwloc 2.5")
  pkg_check_modules(libsystemd QUIET IMPORTED_TARGET libsystemd)
  counters_need(libsystemd_FOUND "libsystemd")
  pkg_check_modules(tomlplusplus QUIET IMPORTED_TARGET tomlplusplus>=3.3)
  counters_need(tomlplusplus_FOUND "toml++ 3.3")
endif()

if(missing)
  message(FATAL_ERROR "These are missing, or older than is named:${missing}\n"
    "docs/install.md has the names of their packages.")
endif()

# A script suits every architecture, so a cross build takes the host's.
find_file(COUNTERS_CHART_JS NAMES chart.min.js chart.umd.min.js chart.umd.js NO_CMAKE_FIND_ROOT_PATH
  PATHS /usr/share /usr/local/share PATH_SUFFIXES javascript/chart.js
  DOC "Chart.js as one script, to embed in reports (Debian: libjs-chart.js)")
if(NOT COUNTERS_CHART_JS)
  message(WARNING "Chart.js is missing, so reports will have tables but no plots. "
    "To name its file: -DCOUNTERS_CHART_JS=PATH")
endif()

if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  find_package(zydis 4 QUIET)
  if(NOT zydis_FOUND)
    message(WARNING "Zydis 4 is missing, so the translator will not be built. Without a PMU, "
      "instructions will then be counted only by Valgrind, under --simulate.")
  endif()
endif()
