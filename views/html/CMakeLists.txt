counters_library(counters_report
  SOURCES
    src/assets.cpp
    src/clock_plot.cpp
    src/comparison_conclusion.cpp
    src/distribution_plots.cpp
    src/history_conclusion.cpp
    src/history_plots.cpp
    src/judged_change.cpp
    src/page.cpp
    src/plot.cpp
    src/ratio_plots.cpp
    src/report.cpp
    src/throughput_plot.cpp
  PUBLIC counters_proto
  PRIVATE counters_formats nlohmann_json::nlohmann_json)
# For src/terminal_words.hpp.
target_include_directories(counters_report PRIVATE ../formats/src)

# The compiler does not report what the assembler reads. This file stays out of the unity build,
# since ccache caches no file that embeds others.
set(asset_dir ${CMAKE_CURRENT_SOURCE_DIR}/assets)
file(GLOB assets CONFIGURE_DEPENDS ${asset_dir}/*)
set(chart_js ${COUNTERS_CHART_JS})
if(NOT chart_js)
  set(chart_js ${CMAKE_CURRENT_BINARY_DIR}/no-chart.js)
  file(CONFIGURE OUTPUT ${chart_js} CONTENT "\n")
endif()
set_source_files_properties(src/assets.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  OBJECT_DEPENDS "${chart_js};${assets}"
  COMPILE_DEFINITIONS
    "COUNTERS_CHART_JS=\"${chart_js}\";COUNTERS_ASSET_DIR=\"${asset_dir}\"")
