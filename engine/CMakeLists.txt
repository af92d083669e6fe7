counters_library(counters_engine EXCEPT "^(launcher|worker)/"
  SOURCES launcher/descendants.cpp
  PUBLIC counters_analysis counters_kernels counters::static Threads::Threads
  PRIVATE counters_exchange Boost::headers nlohmann_json::nlohmann_json)

counters_program(counters-worker DIRECTORY libexec/counters
  SOURCES worker/main.cpp LINK counters_engine)
# Bind symbols at start-up, or the cost of lazy binding would be counted in the first sample.
target_link_options(counters-worker PRIVATE LINKER:-z,now)

# The launcher is never sanitized: its size is a lower bound on every command's peak memory.
add_executable(counters-launcher launcher/descendants.cpp launcher/main.cpp)
set(COUNTERS_SANITIZE OFF)
counters_build_options(counters-launcher)
set_target_properties(counters-launcher PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/counters)
# Link statically if possible: a fork then has less to copy, and the child starts smaller.
include(CheckLinkerFlag)
check_linker_flag(CXX -static COUNTERS_CAN_LINK_STATICALLY)
target_link_options(counters-launcher PRIVATE $<$<BOOL:${COUNTERS_CAN_LINK_STATICALLY}>:-static>)
configure_file(harnesses/counters_pytest.py
  ${PROJECT_BINARY_DIR}/libexec/counters/counters_pytest.py COPYONLY)
counters_program(counters-reexec DIRECTORY libexec/counters SOURCES launcher/reexec.cpp)
add_dependencies(counters-worker counters-launcher counters-reexec)
