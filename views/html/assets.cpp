// The assembler reads the files, so that neither the compiler nor the linter has to.
#include "views/html/assets.hpp"

#define COUNTERS_FILE(path) ".incbin \"" path "\"\n"
#define COUNTERS_ASSET(name) COUNTERS_FILE(COUNTERS_ASSET_DIR "/" name)
#define COUNTERS_TEXT(symbol, files) \
  asm(".pushsection .rodata\n.global " #symbol "\n" #symbol ":\n" files ".byte 0\n.popsection")

COUNTERS_TEXT(counters_report_chart_js, COUNTERS_FILE(COUNTERS_CHART_JS));
COUNTERS_TEXT(counters_report_script,
              COUNTERS_ASSET("axes.js") COUNTERS_ASSET("rows.js") COUNTERS_ASSET("marks.js")
                  COUNTERS_ASSET("pointer.js") COUNTERS_ASSET("run_plots.js")
                      COUNTERS_ASSET("change_plots.js") COUNTERS_ASSET("page.js"));
COUNTERS_TEXT(counters_report_flame_script,
              COUNTERS_ASSET("axes.js") COUNTERS_ASSET("flame_tree.js") COUNTERS_ASSET("flame.js"));
COUNTERS_TEXT(counters_report_style, COUNTERS_ASSET("page.css"));
