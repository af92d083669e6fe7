set(generated_dir ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated_dir})
set(schemas counters/pprof/pprof.proto counters/remote/remote.proto
  counters/v1/bisection.proto counters/v1/history.proto counters/v1/profile.proto
  counters/v1/run.proto counters/v1/service.proto counters/v1/spec.proto
  counters/worker/journal.proto counters/worker/worker.proto)
list(TRANSFORM schemas REPLACE "(.*)\\.proto" "${generated_dir}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM schemas REPLACE "(.*)\\.proto" "${generated_dir}/\\1.pb.h" OUTPUT_VARIABLE headers)
add_custom_command(OUTPUT ${sources} ${headers}
  COMMAND ${Protobuf_PROTOC_EXECUTABLE} --cpp_out=${generated_dir} -I. ${schemas}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${schemas}
  VERBATIM)
set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS -w)

counters_library(counters_proto SOURCES ${sources} PUBLIC counters_base protobuf::libprotobuf)
target_include_directories(counters_proto SYSTEM PUBLIC ${generated_dir})
target_compile_definitions(counters_proto PUBLIC COUNTERS_VERSION="${PROJECT_VERSION}")
