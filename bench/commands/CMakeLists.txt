counters_program(bench-steps DIRECTORY bench-bin SOURCES steps.c)
