# Run by CPack on the packages' trees, before it packs them.

# The development package gives up what the runtime package holds.
file(GLOB_RECURSE shared_objects "${CPACK_TEMPORARY_DIRECTORY}/library/libcounters.so.*")
if(shared_objects)
  file(REMOVE ${shared_objects})
endif()

# Folders would otherwise follow the umask of whoever builds.
execute_process(COMMAND find "${CPACK_TEMPORARY_DIRECTORY}" -type d -exec chmod 00755 {} +
  COMMAND_ERROR_IS_FATAL ANY)
