counters_program(counterctl DIRECTORY bin
  SOURCES
    arguments.cpp
    interruption.cpp
    link.cpp
    list_command.cpp
    machine_commands.cpp
    main.cpp
    named_run_commands.cpp
    option_values.cpp
    output.cpp
    progress.cpp
    run_command.cpp
  LINK counters_formats counters_service Boost::headers CLI11::CLI11)
add_dependencies(counterctl counters-worker)
