# libcounters can be configured alone: cmake -S libcounters -B build-lib
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/Version.cmake)
project(libcounters VERSION ${COUNTERS_VERSION} LANGUAGES CXX)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
option(COUNTERS_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})
include(../cmake/BuildOptions.cmake)
include(GNUInstallDirs)

find_package(nlohmann_json 3.9 REQUIRED)
find_library(COUNTERS_PFM_LIBRARY pfm REQUIRED)
find_path(COUNTERS_PFM_INCLUDE_DIR perfmon/pfmlib.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS
  c_api.cpp counting/*.cpp events/*.cpp kernel/*.cpp output/*.cpp regions/*.cpp)
add_library(counters_objects OBJECT ${sources})
counters_build_options(counters_objects)
set_target_properties(counters_objects PROPERTIES
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_include_directories(counters_objects PRIVATE include)
target_include_directories(counters_objects SYSTEM PRIVATE ${COUNTERS_PFM_INCLUDE_DIR})
target_link_libraries(counters_objects PRIVATE nlohmann_json::nlohmann_json)
# What runs inside a span is optimised even when the embedding project's build is not.
set_source_files_properties(c_api.cpp counting/group.cpp counting/meter.cpp kernel/system.cpp
  kernel/translation.cpp
  PROPERTIES COMPILE_OPTIONS -O2)

add_library(counters SHARED $<TARGET_OBJECTS:counters_objects>)
add_library(counters_static STATIC $<TARGET_OBJECTS:counters_objects>)
add_library(counters::counters ALIAS counters)
add_library(counters::static ALIAS counters_static)
foreach(target counters counters_static)
  counters_build_options(${target})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  # Conditional, because a parent project in C alone has no C++ compiler to check the feature
  # against.
  target_compile_features(${target} INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_17>)
endforeach()

set_target_properties(counters PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_libraries(counters PRIVATE ${COUNTERS_PFM_LIBRARY} -pthread)
# -z nodelete: threads that used regions call into the library when they end, so it must stay
# loaded. -z now: lazy symbol binding would be counted in the first span.
target_link_options(counters PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:-Bsymbolic-functions,-z,nodelete,-z,now)

set_target_properties(counters_static PROPERTIES OUTPUT_NAME counters EXPORT_NAME static)
target_link_libraries(counters_static INTERFACE
  $<BUILD_INTERFACE:${COUNTERS_PFM_LIBRARY}> $<INSTALL_INTERFACE:counters::pfm>
  $<$<LINK_LANGUAGE:C>:stdc++> m -pthread)

if(COUNTERS_INSTALL)
  include(cmake/Install.cmake)
endif()
