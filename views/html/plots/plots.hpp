// The plots of each result. A section is empty where the result has nothing for it.
#pragma once

#include <functional>

#include "counters/v1/history.pb.h"
#include "counters/v1/profile.pb.h"
#include "proto/call_graph.hpp"
#include "views/html/plots/judged_change.hpp"
#include "views/html/plots/plot.hpp"

namespace counters::report {

/// The case of that name on that side, or null.
using CaseFinder = std::function<const v1::Case*(std::uint32_t side, const std::string& name)>;

/// For a run of the sum workload: throughput against size, or a bar for each variant if there is
/// only one size.
PlotSection throughput_section(const v1::Run& run);
/// Of benchmarks that were measured with several numbers for a placeholder: time against those.
PlotSection parameter_section(const v1::Run& run);
PlotSection clock_section(const v1::Run& run);
/// For an observed process: each event per second, over time.
PlotSection interval_section(const v1::Run& run);
Plot flame_plot(const v1::Profile& profile, const CallGraph& graph);

/// For cases that are not compared with each other.
PlotSection distribution_section(const v1::Run& run);
/// A plot for each benchmark, with a row for each side.
PlotSection distribution_section(const v1::Comparison& comparison, const CaseFinder& find);

/// For a suite or for separate results: the change in each benchmark's deciding metric.
PlotSection benchmark_ratio_section(const v1::Comparison& comparison);
/// For a comparison of commands: the change in every metric.
PlotSection metric_ratio_section(const v1::Comparison& comparison);

PlotSection history_section(const v1::History& history);

}  // namespace counters::report
