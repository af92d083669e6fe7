# What is installed beside libcounters, and the Debian packages of both.
if(NOT COUNTERS_INSTALL)
  return()
endif()
include(GNUInstallDirs)
set(root ${PROJECT_SOURCE_DIR})
set(doc_dir ${CMAKE_INSTALL_DATAROOTDIR}/doc/counters)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME programs)

# The programs find each other by these two folders, so neither follows GNUInstallDirs.
install(TARGETS counterctl countersd DESTINATION bin)
install(TARGETS counters-launcher counters-reexec counters-worker DESTINATION libexec/counters)
install(FILES ${root}/engine/harnesses/counters_pytest.py DESTINATION libexec/counters)
if(TARGET counters-translator)
  install(TARGETS counters-translator DESTINATION libexec/counters)
endif()

install(DIRECTORY ${root}/systemd/system ${root}/systemd/user DESTINATION lib/systemd)
install(FILES ${root}/systemd/sysusers.conf DESTINATION lib/sysusers.d RENAME counters.conf)

install(DIRECTORY ${root}/proto/counters/v1
  DESTINATION ${CMAKE_INSTALL_DATADIR}/counters/proto/counters COMPONENT proto)
install(FILES ${root}/README.md DESTINATION ${doc_dir} OPTIONAL)
install(DIRECTORY ${root}/docs ${root}/examples DESTINATION ${doc_dir}
  PATTERN __pycache__ EXCLUDE PATTERN .mypy_cache EXCLUDE PATTERN build EXCLUDE)

foreach(program counterctl countersd)
  install(FILES completion.bash
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME ${program})
endforeach()

# The page takes its commands and options from the program, which therefore has to run here.
function(counters_man_page program section)
  set(template ${CMAKE_CURRENT_SOURCE_DIR}/man/${program}.${section}.in)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.${section}.gz)
  add_custom_command(OUTPUT ${page}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/man/render.sh $<TARGET_FILE:${program}> ${template} ${page}
    DEPENDS ${program} ${template} man/render.sh man/help.awk
    VERBATIM)
  add_custom_target(${program}_man_page ALL DEPENDS ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endfunction()

if(NOT CMAKE_CROSSCOMPILING)
  counters_man_page(counterctl 1)
  counters_man_page(countersd 8)
endif()

include(debian/Packages.cmake)
