counters_test(kernels_test
  SOURCES check_test.cpp input_test.cpp sum_test.cpp
  LINK counters_kernels)

# Disassembling needs objdump and the library on the machine that runs the test.
if(NOT CMAKE_CROSSCOMPILING AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|aarch64)$")
  target_sources(kernels_test PRIVATE machine_code_test.cpp)
  set_source_files_properties(machine_code_test.cpp PROPERTIES COMPILE_DEFINITIONS
    "KERNELS_LIBRARY=\"$<TARGET_FILE:counters_kernels>\"")
endif()
