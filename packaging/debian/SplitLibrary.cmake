# Run by CPack before it packs: takes what the runtime package holds out of the development package.
file(GLOB_RECURSE shared_objects "${CPACK_TEMPORARY_DIRECTORY}/library/libcounters.so.*")
if(shared_objects)
  file(REMOVE ${shared_objects})
endif()
