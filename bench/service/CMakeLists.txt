counters_program(bench-service DIRECTORY bench-bin
  SOURCES daemon.cpp main.cpp
  LINK counters_engine counters_service)
target_compile_definitions(bench-service PRIVATE COUNTERSD="$<TARGET_FILE:countersd>")
add_dependencies(bench-service countersd)
