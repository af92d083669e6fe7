// The scripts and the style sheet, as they were when the program was built.
#pragma once

extern "C" {
extern const char counters_report_chart_js[];
extern const char counters_report_script[];
extern const char counters_report_flame_script[];
extern const char counters_report_style[];
}
