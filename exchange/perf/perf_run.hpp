// Makes a run from the counts of `perf stat`, whichever of its formats they were written in.
#pragma once

#include <functional>
#include <optional>

#include "exchange/importing/imported_run.hpp"
#include "exchange/perf/perf_line.hpp"

namespace counters::exchange {

/// What a reader finds in a file. The arguments need not outlive a call.
struct PerfVisitor {
  /// The output of one `perf stat` starts. Without such calls, an event that recurs starts one.
  std::function<void()> start;
  /// The command of the output that has just started, if the format names it.
  std::function<void(std::string_view)> command;
  std::function<void(std::string_view)> date;
  std::function<void(const PerfLine&, std::size_t line)> count;
};

/// If `line` is the heading that `perf stat -o` writes, tells `visitor` so and returns true.
bool visit_perf_heading(std::string_view line, const PerfVisitor& visitor);

/// `scan` is called twice, and must give the same both times. Empty if it gives no count.
std::optional<v1::Run> make_perf_run(const std::function<void(const PerfVisitor&)>& scan,
                                     ValueBudget& budget);

}  // namespace counters::exchange
