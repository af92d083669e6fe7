counters_program(count DIRECTORY test-bin SOURCES count.cpp
  LINK counters_engine nlohmann_json::nlohmann_json)
target_compile_definitions(count PRIVATE COUNTERS_TRANSLATOR="$<TARGET_FILE:counters-translator>")
add_dependencies(count counters-translator)

# The translator is never sanitized, so a sanitized build would only repeat these.
if(NOT COUNTERS_SANITIZE)
  counters_pytest_suites(translator test_*.py)
endif()
