# The programs as users run them, with real sockets, stores and processes.
counters_program(sum-once DIRECTORY test-bin SOURCES programs/sum_once.cpp LINK counters_kernels)
counters_program(workload DIRECTORY test-bin SOURCES programs/workload.c
  LINK counters::static)
# Valgrind cannot run sanitized code, and the tests know how many instructions its loop has.
add_executable(family programs/family.c)
target_compile_options(family PRIVATE -O1 -Wall -Wextra -Werror)
target_link_libraries(family PRIVATE Threads::Threads)
set_target_properties(family PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

counters_program(many-stacks DIRECTORY test-bin SOURCES programs/many_stacks.cpp LINK counters_html)

find_package(benchmark REQUIRED)
add_executable(google-benchmarks programs/google_benchmarks.cpp)
target_compile_options(google-benchmarks PRIVATE -O1 -Wall -Wextra -Werror)
target_link_libraries(google-benchmarks PRIVATE benchmark::benchmark)
set_target_properties(google-benchmarks PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

counters_pytest_suites(end_to_end */test_*.py)
