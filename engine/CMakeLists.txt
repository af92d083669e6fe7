counters_library(counters_engine
  SOURCES
    launcher/descendants.cpp
    src/affinity.cpp
    src/callgrind_file.cpp
    src/clock_check.cpp
    src/command_evidence.cpp
    src/command_executor.cpp
    src/command_plan.cpp
    src/command_run.cpp
    src/core_choice.cpp
    src/core_lock.cpp
    src/cpu_ticks.cpp
    src/doctor.cpp
    src/event_list.cpp
    src/fingerprint.cpp
    src/fixture.cpp
    src/host.cpp
    src/known_loops.cpp
    src/launcher.cpp
    src/memory.cpp
    src/output_pipes.cpp
    src/paired_sampler.cpp
    src/process_tree.cpp
    src/redaction.cpp
    src/region_cases.cpp
    src/rounds.cpp
    src/run_record.cpp
    src/sampler.cpp
    src/settings_checks.cpp
    src/simulated_metrics.cpp
    src/simulation.cpp
    src/span_figures.cpp
    src/spawn.cpp
    src/spec_checks.cpp
    src/suite_run.cpp
    src/sum_executor.cpp
    src/sum_plan.cpp
    src/sum_run.cpp
    src/surroundings.cpp
    src/system_files.cpp
    src/team.cpp
    src/temporary_folder.cpp
    src/tool.cpp
    src/trace.cpp
    src/verification.cpp
    src/worker_process.cpp
  PUBLIC counters_analysis counters_kernels counters::static Threads::Threads
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)

counters_program(counters-worker DIRECTORY libexec/counters
  SOURCES worker/main.cpp LINK counters_engine)
# A lazy binding would be counted in the first sample.
target_link_options(counters-worker PRIVATE LINKER:-z,now)

# Never sanitized: its size is the floor of every command's peak memory.
add_executable(counters-launcher launcher/descendants.cpp launcher/main.cpp)
set(COUNTERS_SANITIZE OFF)
counters_build_options(counters-launcher)
target_include_directories(counters-launcher PRIVATE include)
set_target_properties(counters-launcher PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/counters)
# Without shared libraries a fork has less to copy, and starts smaller.
include(CheckLinkerFlag)
check_linker_flag(CXX -static COUNTERS_CAN_LINK_STATICALLY)
target_link_options(counters-launcher PRIVATE $<$<BOOL:${COUNTERS_CAN_LINK_STATICALLY}>:-static>)
counters_program(counters-reexec DIRECTORY libexec/counters SOURCES launcher/reexec.cpp)
add_dependencies(counters-worker counters-launcher counters-reexec)
