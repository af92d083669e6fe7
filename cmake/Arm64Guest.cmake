# Toolchain for the emulated arm64 guest. COUNTERS_SYSROOT names a root of Debian's arm64 packages,
# which scripts/test-pmu makes. Programs that the build runs, such as protoc, are the host's.
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
# Otherwise every use of Boost.Math brings notes on a change of ABI in GCC 10.
set(CMAKE_CXX_FLAGS_INIT -Wno-psabi)

if(NOT IS_DIRECTORY "${COUNTERS_SYSROOT}")
  message(FATAL_ERROR "Set COUNTERS_SYSROOT to an arm64 root; scripts/test-pmu makes one")
endif()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES COUNTERS_SYSROOT)
set(CMAKE_SYSROOT ${COUNTERS_SYSROOT})
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)

set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_PATH} "")
set(ENV{PKG_CONFIG_LIBDIR}
  ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
