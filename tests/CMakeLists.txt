find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(kernels)
add_subdirectory(libcounters)
add_subdirectory(known_answers)
add_subdirectory(install)
add_subdirectory(packaging)
add_subdirectory(exchange)
add_subdirectory(profile)

counters_test(parts_test
  SOURCES
    analysis/change_points_test.cpp
    analysis/comparison_test.cpp
    analysis/diff_test.cpp
    analysis/disturbance_test.cpp
    analysis/median_test.cpp
    analysis/rank_test_test.cpp
    analysis/sequential_test.cpp
    analysis/subsets_test.cpp
    formats/history_view_test.cpp
    formats/views_test.cpp
    proto/command_line_test.cpp
    proto/framing_test.cpp
    proto/quantities_test.cpp
  LINK counters_analysis counters_formats)
counters_test(engine_test
  SOURCES engine/command_test.cpp engine/machine_test.cpp engine/sampler_test.cpp
    engine/span_figures_test.cpp engine/sum_test.cpp engine/verification_test.cpp
    experiments/templates_test.cpp
  LINK counters_experiments)
counters_test(daemon_test
  SOURCES daemon/core_kinds_test.cpp daemon/scheduler_property_test.cpp daemon/scheduler_test.cpp
    daemon/store_test.cpp
  LINK counters_engine counters_service)
target_include_directories(parts_test PRIVATE .)
target_include_directories(engine_test PRIVATE . ../engine/src)
target_include_directories(daemon_test PRIVATE . ../daemon/src)

# Compiled in every build, so that it is linted. scripts/fuzz links and runs it.
add_library(service_fuzzer_code OBJECT fuzz/service_fuzzer.cpp)
target_link_libraries(service_fuzzer_code PUBLIC counters_service)
counters_build_options(service_fuzzer_code)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  counters_program(service_fuzzer DIRECTORY test-bin LINK service_fuzzer_code)
  target_link_options(service_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(service_fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(end_to_end)
endif()
