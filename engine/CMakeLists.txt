counters_library(counters_engine
  SOURCES
    src/affinity.cpp
    src/clock_check.cpp
    src/cpu_ticks.cpp
    src/doctor.cpp
    src/event_list.cpp
    src/host.cpp
    src/memory.cpp
    src/sampler.cpp
    src/settings_checks.cpp
    src/span_figures.cpp
    src/sum_executor.cpp
    src/sum_plan.cpp
    src/sum_run.cpp
    src/surroundings.cpp
    src/system_files.cpp
    src/team.cpp
    src/trace.cpp
    src/worker_process.cpp
  PUBLIC counters_analysis counters_kernels counters::static Threads::Threads
  PRIVATE Boost::headers)

counters_program(counters-worker DIRECTORY libexec/counters
  SOURCES worker/main.cpp LINK counters_engine)
# A lazy binding would be counted in the first sample.
target_link_options(counters-worker PRIVATE LINKER:-z,now)
