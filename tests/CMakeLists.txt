find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(kernels)
add_subdirectory(libcounters)
add_subdirectory(known_answers)
add_subdirectory(install)
add_subdirectory(packaging)

# counters_tests_in(TARGET FOLDERS ... LINK ...): one program of all the tests in these folders.
function(counters_tests_in target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;LINK")
  list(TRANSFORM arg_FOLDERS APPEND /*_test.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${arg_FOLDERS})
  counters_test(${target} SOURCES ${sources} LINK ${arg_LINK})
endfunction()

counters_tests_in(parts_test FOLDERS analysis base client proto views
  LINK counters_analysis counters_option_values counters_views)
counters_tests_in(engine_test FOLDERS engine experiments LINK counters_experiments)
counters_tests_in(daemon_test FOLDERS daemon LINK counters_engine counters_service)
counters_tests_in(profile_test FOLDERS profile LINK counters_profile)
counters_tests_in(exchange_test FOLDERS exchange LINK counters_exchange counters_views)
target_compile_definitions(exchange_test PRIVATE
  FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/exchange/fixtures/")

# Compiled in every build, so that it is linted. scripts/fuzz links and runs it.
add_library(service_fuzzer_code OBJECT fuzz/service_fuzzer.cpp)
target_link_libraries(service_fuzzer_code PUBLIC counters_service)
counters_build_options(service_fuzzer_code)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  counters_program(service_fuzzer DIRECTORY test-bin LINK service_fuzzer_code)
  target_link_options(service_fuzzer PRIVATE -fsanitize=fuzzer)
  set_target_properties(service_fuzzer PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# These spend most of their time on timeouts, kills, builds and other programs. They also get the
# label `lengthy`, which .ci/run leaves out under the sanitizers.
set(lengthy_suites
  test_as_users_run_it test_bisect test_builds test_durability test_process_tree test_run_sum
  test_slurm test_valgrind)

# counters_pytest_suites(LABEL PATTERN [WRAPPER]): one test for each Python file that matches.
function(counters_pytest_suites label pattern)
  find_program(COUNTERS_PYTHON python3 HINTS /usr/bin REQUIRED)
  file(GLOB suites CONFIGURE_DEPENDS ${pattern})
  foreach(suite ${suites})
    cmake_path(GET suite STEM name)
    add_test(NAME ${label}.${name}
      COMMAND ${ARGN} ${COUNTERS_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${suite})
    # They share the machine's cores through the same locks as any two users would.
    set_tests_properties(${label}.${name} PROPERTIES
      RUN_SERIAL ON TIMEOUT 900 LABELS ${label}
      ENVIRONMENT "COUNTERS_BUILD_DIR=${PROJECT_BINARY_DIR};COUNTERS_SANITIZE=$<BOOL:${COUNTERS_SANITIZE}>;CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER}")
    if(name IN_LIST lengthy_suites)
      set_property(TEST ${label}.${name} APPEND PROPERTY LABELS lengthy)
    endif()
  endforeach()
endfunction()

# Optimised and without frame pointers, as distributions build programs.
add_executable(stacks end_to_end/programs/stacks.c)
target_compile_options(stacks PRIVATE -O2 -g -fomit-frame-pointer -Wall -Wextra -Werror)
target_link_libraries(stacks PRIVATE Threads::Threads)
set_target_properties(stacks PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)

if(NOT CMAKE_CROSSCOMPILING)
  add_subdirectory(end_to_end)
  counters_pytest_suites(elsewhere elsewhere/test_*.py
    ${CMAKE_CURRENT_SOURCE_DIR}/elsewhere/in_namespaces)
  if(TARGET counters-translator)
    add_subdirectory(translator)
  endif()
endif()
