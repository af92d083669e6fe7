counters_program(bench-overhead DIRECTORY bench-bin
  SOURCES bare_group.cpp beside_system_calls.cpp
  LINK counters::counters fmt::fmt)

pkg_check_modules(PAPI QUIET IMPORTED_TARGET papi)
if(PAPI_FOUND)
  counters_program(bench-overhead-papi DIRECTORY bench-bin
    SOURCES bare_group.cpp beside_papi.cpp
    LINK counters::counters fmt::fmt PkgConfig::PAPI)
else()
  message(STATUS "bench-overhead-papi is left out; it needs libpapi-dev")
endif()
