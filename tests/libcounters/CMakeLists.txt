find_package(benchmark REQUIRED)
find_package(nlohmann_json 3.9 REQUIRED)

# Nothing here is timed, and optimising it would double the time to compile.
add_compile_options(-O0)

add_library(libcounters_fakes STATIC fakes/fake_kernel.cpp fakes/fake_machine.cpp)
target_link_libraries(libcounters_fakes PUBLIC counters::static)
counters_build_options(libcounters_fakes)

counters_program(regions_program DIRECTORY test-bin
  SOURCES regions_program.cpp LINK counters::counters)

counters_test(libcounters_test
  SOURCES
    benchmark_test.cpp
    dead_events_test.cpp
    event_names_test.cpp
    fallback_test.cpp
    group_test.cpp
    process_test.cpp
    reading_test.cpp
    real_kernel_test.cpp
    region_export_test.cpp
    regions_test.cpp
    same_name_test.cpp
    scheduling_test.cpp
    topdown_test.cpp
    user_read_test.cpp
  LINK libcounters_fakes benchmark::benchmark nlohmann_json::nlohmann_json)
target_compile_definitions(libcounters_test PRIVATE
  REGIONS_PROGRAM="$<TARGET_FILE:regions_program>")
add_dependencies(libcounters_test regions_program)

counters_test(libcounters_conduct_test SOURCES conduct_test.cpp LINK libcounters_fakes)
target_link_options(libcounters_conduct_test PRIVATE LINKER:--wrap=malloc,--wrap=pthread_mutex_lock)
