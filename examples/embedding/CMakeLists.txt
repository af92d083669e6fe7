# A project of its own, to be copied anywhere. It needs an installed libcounters:
#   cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(counters_examples LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

# A parent project may have added libcounters already, by add_subdirectory or FetchContent.
if(NOT TARGET counters::counters)
  find_package(counters 0.1 REQUIRED)
endif()
set(EXAMPLES_LINK counters::counters CACHE STRING "counters::counters or counters::static")
find_package(Threads REQUIRED)

add_executable(measure_c measure.c)
target_link_libraries(measure_c PRIVATE ${EXAMPLES_LINK})

add_executable(measure_cpp measure.cpp)
target_link_libraries(measure_cpp PRIVATE ${EXAMPLES_LINK})

add_executable(regions regions.cpp)
target_link_libraries(regions PRIVATE ${EXAMPLES_LINK} Threads::Threads)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(google_benchmark google_benchmark.cpp)
  target_link_libraries(google_benchmark PRIVATE ${EXAMPLES_LINK} benchmark::benchmark)
endif()
