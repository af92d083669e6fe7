counters_library(counters_html
  PUBLIC counters_proto
  PRIVATE counters_views nlohmann_json::nlohmann_json)

# The compiler does not report the files that the assembler reads, so list them as dependencies.
# assets.cpp stays out of the unity build, since ccache does not cache a file that embeds others.
set(asset_dir ${CMAKE_CURRENT_SOURCE_DIR}/assets)
file(GLOB assets CONFIGURE_DEPENDS ${asset_dir}/*)
set(chart_js ${COUNTERS_CHART_JS})
if(NOT chart_js)
  set(chart_js ${CMAKE_CURRENT_BINARY_DIR}/no-chart.js)
  file(CONFIGURE OUTPUT ${chart_js} CONTENT "\n")
endif()
set_source_files_properties(assets.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  OBJECT_DEPENDS "${chart_js};${assets}"
  COMPILE_DEFINITIONS
    "COUNTERS_CHART_JS=\"${chart_js}\";COUNTERS_ASSET_DIR=\"${asset_dir}\"")
