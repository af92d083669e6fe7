# It shares a process with the program, so it is never sanitized. Nor may it use thread-local
# storage, which rules out the stack protector and lazy binding.
set(COUNTERS_SANITIZE OFF)
counters_sources(sources)
counters_program(counters-translator DIRECTORY libexec/counters SOURCES ${sources} LINK Zydis::Zydis)
set_target_properties(counters-translator PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(counters-translator PRIVATE -O2 -fno-exceptions -fno-stack-protector -fcf-protection=none)
target_link_options(counters-translator PRIVATE -pie LINKER:-z,now,--as-needed)

# Each exec of the program starts it anew, and a shared C++ library would triple the cost of that.
include(CheckLinkerFlag)
check_linker_flag(CXX "-static-libstdc++;-static-libgcc" COUNTERS_HAS_STATIC_CXX_LIBRARY)
if(COUNTERS_HAS_STATIC_CXX_LIBRARY)
  target_link_options(counters-translator PRIVATE -static-libstdc++ -static-libgcc)
endif()
add_dependencies(counters-worker counters-translator)
