# Only Highway's headers are used. Its shared library would add milliseconds to every start for
# the sake of one CPU check, which tuned.cpp makes itself.

# The code under measurement. These flags follow the build type's and override them, so every
# build runs the same instructions.
add_library(counters_kernel_code OBJECT
  auto.cpp checked.cpp scalar.cpp tuned.cpp unoptimized.cpp)
counters_build_options(counters_kernel_code UNSANITIZED)
target_include_directories(counters_kernel_code SYSTEM PRIVATE ${COUNTERS_HIGHWAY_INCLUDE_DIR})
target_compile_definitions(counters_kernel_code PRIVATE NDEBUG)
target_compile_options(counters_kernel_code PRIVATE
  -fno-lto -fno-stack-protector -falign-functions=64)

set(aligned_loops -falign-loops=32)
set_source_files_properties(unoptimized.cpp PROPERTIES COMPILE_OPTIONS -O0)
# Clang would unroll these loops, and their instruction counts would no longer repeat every
# Kernel::period elements.
set_source_files_properties(checked.cpp scalar.cpp tuned.cpp PROPERTIES
  COMPILE_OPTIONS "-O2;-fno-unroll-loops;-fno-tree-vectorize;-fno-tree-slp-vectorize;${aligned_loops}")
# A float sum vectorises only if the compiler may reorder it, which takes all three flags.
set_source_files_properties(auto.cpp PROPERTIES
  COMPILE_OPTIONS "-O3;-fassociative-math;-fno-signed-zeros;-fno-trapping-math;${aligned_loops}")

counters_library(counters_kernels EXCEPT "^(auto|checked|scalar|tuned|unoptimized).cpp"
  SOURCES $<TARGET_OBJECTS:counters_kernel_code>
  PRIVATE fmt::fmt)
# Gigabytes pass through the generator, in debug builds too.
set_source_files_properties(input.cpp PROPERTIES COMPILE_OPTIONS -O3)
