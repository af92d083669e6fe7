counters_program(counterctl DIRECTORY bin
  SOURCES
    arguments.cpp
    build_commands.cpp
    command_options.cpp
    diff_command.cpp
    exchange_commands.cpp
    explain_command.cpp
    history_command.cpp
    interruption.cpp
    leased_work.cpp
    link.cpp
    list_command.cpp
    local_execution.cpp
    machine_commands.cpp
    main.cpp
    measure_options.cpp
    named_run_commands.cpp
    option_kinds.cpp
    option_values.cpp
    output.cpp
    progress.cpp
    report_command.cpp
    run_command.cpp
    shared_options.cpp
  LINK counters_exchange counters_experiments counters_formats counters_profile counters_report
    counters_service Boost::headers CLI11::CLI11)
add_dependencies(counterctl counters-worker)
