counters_library(counters_formats
  SOURCES
    src/benchmark_tables.cpp
    src/build_tables.cpp
    src/change_cells.cpp
    src/command_view.cpp
    src/comparison_view.cpp
    src/csv.cpp
    src/history_view.cpp
    src/json.cpp
    src/machine_views.cpp
    src/markdown.cpp
    src/metric_cells.cpp
    src/numbers.cpp
    src/profile_view.cpp
    src/queue_views.cpp
    src/run_view.cpp
    src/sum_view.cpp
    src/text_layout.cpp
  PUBLIC counters_proto
  PRIVATE Boost::headers)
