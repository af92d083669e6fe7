counters_library(counters_service
  SOURCES
    src/admission.cpp
    src/case_index.cpp
    src/channel.cpp
    src/client_job.cpp
    src/connection.cpp
    src/context.cpp
    src/core_kinds.cpp
    src/core_pool.cpp
    src/database.cpp
    src/embedded.cpp
    src/event_loop.cpp
    src/held_run.cpp
    src/import_batches.cpp
    src/imports.cpp
    src/inspections.cpp
    src/leases.cpp
    src/list_query.cpp
    src/locations.cpp
    src/runs.cpp
    src/scheduler.cpp
    src/service.cpp
    src/socket.cpp
    src/status.cpp
    src/store.cpp
    src/store_file.cpp
    src/topology.cpp
    src/worker_job.cpp
  PUBLIC counters_proto Threads::Threads
  PRIVATE counters_engine Boost::headers PkgConfig::hwloc spdlog::spdlog SQLite::SQLite3)

counters_program(countersd DIRECTORY bin
  SOURCES countersd/arguments.cpp countersd/main.cpp countersd/systemd.cpp
  LINK counters_service counters_engine CLI11::CLI11 PkgConfig::libsystemd spdlog::spdlog)
add_dependencies(countersd counters-worker)
