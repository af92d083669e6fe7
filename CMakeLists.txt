cmake_minimum_required(VERSION 3.22)
project(counters VERSION 0.1.0 LANGUAGES C CXX)

option(COUNTERS_BUILD_TESTS "Build the tests" OFF)
option(COUNTERS_BUILD_BENCHMARKS "Build the benchmarks" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/BuildOptions.cmake)
include(cmake/Targets.cmake)
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(fmt REQUIRED)

add_subdirectory(kernels)

if(COUNTERS_BUILD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  include(GoogleTest)
  add_subdirectory(tests/kernels)
endif()
if(COUNTERS_BUILD_BENCHMARKS)
  add_subdirectory(bench/sum)
endif()
