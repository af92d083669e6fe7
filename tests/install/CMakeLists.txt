# Never built: it puts the examples in the compilation database, for linters and editors.
find_package(benchmark REQUIRED)
file(GLOB examples ${PROJECT_SOURCE_DIR}/examples/embedding/*.c*)
add_library(embedding_examples OBJECT EXCLUDE_FROM_ALL ${examples})
target_link_libraries(embedding_examples PRIVATE counters::counters benchmark::benchmark)
counters_build_options(embedding_examples)
set_target_properties(embedding_examples PROPERTIES UNITY_BUILD OFF)

# These tests build and run other projects, which neither get the sanitizers nor cross-compile.
if(COUNTERS_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT COUNTERS_INSTALL)
  return()
endif()

set(environment
  CC=${CMAKE_C_COMPILER} CXX=${CMAKE_CXX_COMPILER} CMAKE=${CMAKE_COMMAND}
  SOURCE_DIR=${PROJECT_SOURCE_DIR} BUILD_DIR=${PROJECT_BINARY_DIR} VERSION=${PROJECT_VERSION})
foreach(scenario
    exports_only_the_api
    is_found_by_cmake
    is_found_by_pkg_config
    is_used_as_its_page_says
    names_all_that_is_missing
    builds_as_a_subdirectory
    is_fetched_from_git)
  add_test(NAME Library.${scenario} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/embed.sh ${scenario})
  set_tests_properties(Library.${scenario} PROPERTIES
    LABELS install TIMEOUT 600 ENVIRONMENT "${environment}")
endforeach()

# An install writes its manifest into the build directory.
set_tests_properties(
  Library.exports_only_the_api Library.is_found_by_cmake Library.is_found_by_pkg_config
  PROPERTIES RESOURCE_LOCK install_manifest)
