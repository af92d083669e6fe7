# A sanitizer adds instructions of its own, so no answer would be known.
if(COUNTERS_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  return()
endif()

# Linking the engine would bring the static library, and these tests are of the shared one.
counters_test(known_answers_test
  SOURCES children_test.cpp known_loop.cpp loop_test.cpp multiplexing_test.cpp permissions_test.cpp
    pmu_fixture.cpp regions_test.cpp spans_test.cpp user_reads_test.cpp
    ${PROJECT_SOURCE_DIR}/engine/doctor/known_loops.cpp
  LINK counters::counters Threads::Threads)
# Lazy binding, as in most programs, must not be counted in a first span. Only with GCC can the
# library's headers see to that.
target_link_options(known_answers_test PRIVATE "LINKER:-z,$<IF:$<CXX_COMPILER_ID:GNU>,lazy,now>")
