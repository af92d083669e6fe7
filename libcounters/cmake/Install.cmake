# Installs libcounters with its CMake package and pkg-config file. Both are relocatable.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/counters)

install(DIRECTORY include/counters DESTINATION ${CMAKE_INSTALL_INCLUDEDIR} COMPONENT library)
install(TARGETS counters EXPORT counters-targets COMPONENT library)
install(TARGETS counters_static EXPORT counters-static-targets COMPONENT library)
foreach(targets counters-targets counters-static-targets)
  install(EXPORT ${targets} NAMESPACE counters:: DESTINATION ${package_dir} COMPONENT library)
endforeach()

configure_package_config_file(cmake/counters-config.cmake.in counters-config.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(counters-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES
  ${CMAKE_CURRENT_BINARY_DIR}/counters-config.cmake
  ${CMAKE_CURRENT_BINARY_DIR}/counters-config-version.cmake
  DESTINATION ${package_dir} COMPONENT library)

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix "${pc_to_prefix}")
configure_file(cmake/counters.pc.in counters.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/counters.pc
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT library)
