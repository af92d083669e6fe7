# The three shapes of target that this project builds.
include_guard(GLOBAL)

set(COUNTERS_INTERNAL_FLAGS "" CACHE STRING "Compiler flags for the programs' own libraries alone")

# counters_sources(VARIABLE): the sources in the current folder and those below it.
function(counters_sources variable)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# An internal static library of the current folder's sources, but for those whose path matches
# EXCEPT. SOURCES adds others.
function(counters_library target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "EXCEPT" "SOURCES;PUBLIC;PRIVATE")
  counters_sources(sources)
  if(arg_EXCEPT)
    list(FILTER sources EXCLUDE REGEX "${arg_EXCEPT}")
  endif()
  add_library(${target} STATIC ${sources} ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  target_compile_options(${target} PRIVATE ${COUNTERS_INTERNAL_FLAGS})
  counters_build_options(${target})
endfunction()

# A program. DIRECTORY is below the build directory, and the same once installed.
function(counters_program target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "DIRECTORY" "SOURCES;LINK")
  add_executable(${target} ${arg_SOURCES})
  target_link_libraries(${target} PRIVATE ${arg_LINK})
  set_target_properties(${target} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${arg_DIRECTORY})
  counters_build_options(${target})
endfunction()

# A GoogleTest program, with one CTest test for each of its tests.
function(counters_test target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  counters_program(${target} DIRECTORY test-bin SOURCES ${arg_SOURCES}
    LINK ${arg_LINK} GTest::gmock GTest::gtest_main)
  if(NOT CMAKE_CROSSCOMPILING)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 120)
  endif()
endfunction()
