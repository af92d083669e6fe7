# A library of its own, so that unit tests can link it.
add_library(counters_option_values STATIC options/option_values.cpp)
target_link_libraries(counters_option_values PUBLIC counters_analysis Boost::headers)
counters_build_options(counters_option_values)

counters_sources(sources)
list(REMOVE_ITEM sources options/option_values.cpp)
counters_program(counterctl DIRECTORY bin SOURCES ${sources}
  LINK counters_exchange counters_experiments counters_html counters_option_values
    counters_profile counters_service counters_views Boost::headers CLI11::CLI11
    nlohmann_json::nlohmann_json)
add_dependencies(counterctl counters-worker)
