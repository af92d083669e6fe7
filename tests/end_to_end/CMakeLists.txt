# The programs as users run them, with real sockets, stores and processes.
find_program(COUNTERS_PYTHON python3 HINTS /usr/bin REQUIRED)
counters_program(sum-once DIRECTORY test-bin SOURCES programs/sum_once.cpp LINK counters_kernels)
counters_program(workload DIRECTORY test-bin SOURCES programs/workload.c
  LINK counters::static)
# Valgrind cannot run sanitized code, and the tests know how many instructions its loop has.
add_executable(family programs/family.c)
target_compile_options(family PRIVATE -O1 -Wall -Wextra -Werror)
target_link_libraries(family PRIVATE Threads::Threads)
set_target_properties(family PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

file(GLOB suites CONFIGURE_DEPENDS */test_*.py)
foreach(suite ${suites})
  cmake_path(GET suite STEM name)
  add_test(NAME end_to_end.${name}
    COMMAND ${COUNTERS_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${suite})
  # They share the machine's cores through the same locks as any two users would.
  set_tests_properties(end_to_end.${name} PROPERTIES
    RUN_SERIAL ON TIMEOUT 900 LABELS end_to_end
    ENVIRONMENT "COUNTERS_BUILD_DIR=${PROJECT_BINARY_DIR};COUNTERS_SANITIZE=$<BOOL:${COUNTERS_SANITIZE}>;CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
endforeach()
