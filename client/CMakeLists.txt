counters_sources(sources)
counters_program(counterctl DIRECTORY bin SOURCES ${sources}
  LINK counters_exchange counters_experiments counters_html counters_profile counters_service
    counters_views Boost::headers CLI11::CLI11)
add_dependencies(counterctl counters-worker)
