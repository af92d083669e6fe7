# Compiler settings shared by every target of this project. Nothing here is global, so a project
# that embeds libcounters keeps its own flags.
include_guard(GLOBAL)

# A newer compiler's new warning is not to stop a user's build. Our own checks switch it on.
option(COUNTERS_WERROR "Treat compiler warnings as errors" OFF)
option(COUNTERS_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

# counters_build_options(TARGET [UNSANITIZED])
# UNSANITIZED is for code whose machine instructions are the thing being measured.
function(counters_build_options target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "UNSANITIZED" "" "")
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20 CXX_STANDARD_REQUIRED ON CXX_EXTENSIONS OFF)
  # Includes name a header by its path from the top of the project.
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH top)
  target_compile_options(${target} PRIVATE "-iquote${top}"
    -Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
    $<$<BOOL:${COUNTERS_WERROR}>:-Werror>)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlaps that cannot happen inside std::string.
    target_compile_options(${target} PRIVATE -Wno-restrict)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # It takes any reference that is returned for a temporary key to point into that key.
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
  endif()
  if(COUNTERS_SANITIZE)
    target_link_options(${target} PRIVATE -fsanitize=address,undefined)
    if(NOT arg_UNSANITIZED)
      target_compile_options(${target} PRIVATE
        -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    endif()
  endif()
endfunction()
