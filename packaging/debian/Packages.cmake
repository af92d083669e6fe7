# CPack's three Debian packages: counters, libcounters0 and libcounters-dev.
set(runtime_package libcounters${PROJECT_VERSION_MAJOR})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The counters developers <developers@counters.invalid>")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_COMPONENTS_ALL programs proto runtime library)
set(CPACK_COMPONENT_PROGRAMS_GROUP counters)
set(CPACK_COMPONENT_PROTO_GROUP counters)
# CPack puts this line before every package's description.
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Linux performance-counter profiler")

if(NOT CMAKE_CROSSCOMPILING)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
elseif(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  # dpkg-shlibdeps knows only the host's libraries, so these packages name none.
  set(CPACK_DEBIAN_PACKAGE_ARCHITECTURE arm64)
endif()

set(CPACK_DEBIAN_COUNTERS_PACKAGE_NAME counters)
set(CPACK_DEBIAN_COUNTERS_PACKAGE_DEPENDS
  "init-system-helpers (>= 1.52), systemd | systemd-standalone-sysusers | systemd-sysusers")
set(CPACK_DEBIAN_COUNTERS_PACKAGE_SUGGESTS
  "bash-completion, binutils, git, libcounters-dev, openssh-client, slurm-client, valgrind")
set(CPACK_DEBIAN_COUNTERS_PACKAGE_CONTROL_EXTRA
  ${CMAKE_CURRENT_LIST_DIR}/postinst ${CMAKE_CURRENT_LIST_DIR}/prerm
  ${CMAKE_CURRENT_LIST_DIR}/postrm)
set(CPACK_DEBIAN_COUNTERS_DESCRIPTION
  "counterctl measures cycles, instructions and page faults on pinned cores.
countersd queues the runs of a machine's users and stores their results.")

# The component `library` is all of libcounters. Its shared object moves to a package of its own.
install(TARGETS counters LIBRARY COMPONENT runtime NAMELINK_SKIP EXCLUDE_FROM_ALL)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/Staging.cmake)

set(CPACK_DEBIAN_RUNTIME_PACKAGE_NAME ${runtime_package})
set(CPACK_DEBIAN_RUNTIME_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_RUNTIME_DESCRIPTION
  "The shared library, with which a program counts events in its own code.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libcounters-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SHLIBDEPS OFF)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "${runtime_package} (= ${PROJECT_VERSION}), libpfm4-dev")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
  "C and C++ headers, the static library, and files for CMake and pkg-config.")

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
