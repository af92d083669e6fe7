# A project that fetches the library from a git URL, and builds the examples against it.
cmake_minimum_required(VERSION 3.22)
project(fetches_counters LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 14)

include(FetchContent)
FetchContent_Declare(counters GIT_REPOSITORY ${COUNTERS_URL} GIT_TAG main)
FetchContent_MakeAvailable(counters)

# Linking the library raises the standard to what its headers need.
add_executable(from_cxx14 ${counters_SOURCE_DIR}/examples/embedding/measure.cpp)
target_link_libraries(from_cxx14 PRIVATE counters::counters)

add_subdirectory(${counters_SOURCE_DIR}/examples/embedding examples)
