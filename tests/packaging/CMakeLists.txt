# A package of sanitized programs is of no use, and one for another machine cannot run here.
if(COUNTERS_SANITIZE OR CMAKE_CROSSCOMPILING OR NOT COUNTERS_INSTALL)
  return()
endif()

find_program(COUNTERS_PYTHON python3 HINTS /usr/bin REQUIRED)
add_test(NAME packaging
  COMMAND ${COUNTERS_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(packaging PROPERTIES
  RUN_SERIAL ON TIMEOUT 300 LABELS install
  ENVIRONMENT "COUNTERS_BUILD_DIR=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")
