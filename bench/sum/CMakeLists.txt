find_package(Eigen3 REQUIRED NO_MODULE)

counters_program(bench-sum DIRECTORY bench-bin
  SOURCES main.cpp peers.cpp timing.cpp
  LINK counters_kernels Eigen3::Eigen fmt::fmt)

# The peers get every advantage that this machine offers; the kernels stay portable.
# GCC 12 warns about its own AVX-512 intrinsics once Eigen inlines them.
set_source_files_properties(peers.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-march=native;-falign-loops=64;$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>"
  COMPILE_DEFINITIONS NDEBUG)
