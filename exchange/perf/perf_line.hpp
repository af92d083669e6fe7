// One line of `perf stat -x`, whose separator is not known beforehand:
//   value, unit, event, [variance%,] time counted, percentage counted[, metric, its unit]
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "counters/v1/run.pb.h"

namespace counters::exchange {

inline constexpr std::string_view kSplitCounts =
    "counts by interval, CPU, core or thread are not read; run perf stat without -I, -A and "
    "--per-*";

/// One count. The readers of perf's other formats give theirs in this form too.
struct PerfLine {
  std::string_view separator;
  std::string defect;      ///< Why the line cannot be used, if it cannot.
  std::string_view count;  ///< As written: a number, `<not supported>` or `<not counted>`.
  std::optional<double> value;
  std::string_view unit;
  std::string_view event;
  bool is_mean = false;
  double percent_counted = 100;
};

/// Whether perf wrote `field` in place of a count that it does not have.
bool is_perf_absence(std::string_view field);

/// Empty if the line does not end like a line of `perf stat -x`.
std::optional<PerfLine> parse_perf_line(std::string_view text);

/// Whether the line starts as perf's do.
bool starts_like_perf(std::string_view text, std::string_view separator);

struct PerfEvent {
  std::string name;  ///< Without the modifiers that `scope` stands for.
  v1::Scope scope = v1::ALL;
};

PerfEvent split_scope(std::string_view event);

}  // namespace counters::exchange
