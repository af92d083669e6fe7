# A project in C alone that adds the source tree, with the shared and the static library.
cmake_minimum_required(VERSION 3.22)
project(adds_counters LANGUAGES C)

add_subdirectory(${COUNTERS_SOURCE} counters)

add_executable(measure_shared ${COUNTERS_SOURCE}/examples/embedding/measure.c)
target_link_libraries(measure_shared PRIVATE counters::counters)

add_executable(measure_static ${COUNTERS_SOURCE}/examples/embedding/measure.c)
target_link_libraries(measure_static PRIVATE counters::static)
