// Facts about a Run that every layer needs.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "counters/v1/history.pb.h"
#include "proto/metrics.hpp"

namespace counters {

/// The kernel splits user from system time by its ticks, so a shorter time is not split reliably.
inline constexpr double kLeastTickedNs = 100e6;

/// Simulations that differ by no more than this share have given the same count.
inline constexpr double kExactSpread = 1e-4;
/// A mean that differs from the typical execution by less than this share needs no explanation.
inline constexpr double kMeanWorthShowing = 0.03;
/// An operation that is faster than this had its work optimised away.
inline constexpr double kOptimisedAwayNs = 0.01;

/// Starts the name of a case's parameter for the value of a placeholder.
inline constexpr std::string_view kSettingPrefix = "set.";
/// Starts the name of a case's parameter for an environment variable.
inline constexpr std::string_view kVariablePrefix = "env.";
/// Starts the value of such a parameter where only a digest may be stored: `digest:KEY:HASH`.
inline constexpr std::string_view kDigestPrefix = "digest:";

/// Set for a measured command, to the id of its run.
inline constexpr char kEnclosingRunVariable[] = "COUNTERS_ENCLOSING_RUN";

bool is_finished(v1::State state);
/// Whether the workload is a user's commands, alone or as a suite.
bool executes_commands(const v1::RunSpec& spec);
/// The path of a command's region; empty for any other case.
std::optional<std::string> region_of(const v1::Case& of);
inline bool is_region(const v1::Case& of) { return region_of(of).has_value(); }
/// The index in the spec of the command that the case, or its region, belongs to.
std::uint32_t side_of(const v1::Case& of);
/// Whether the run's cases are benchmarks of a harness, or some of them are.
bool has_harness(const v1::Run& run);
/// Whether the run's comparison has a row for each of many benchmarks.
inline bool compares_benchmarks(const v1::Run& run) {
  return run.has_comparison() && (run.spec().has_suite() || run.comparison().of_harness());
}
/// From `auto`, `none`, `google`, `go`, `criterion` or `pytest`. Throws an INVALID Failure.
v1::Harness parse_harness(std::string_view word);
/// The machine that the case ran on.
const v1::Host& host_of(const v1::Run& run, const v1::Case& of);
/// Whether its failure is only that another tool skipped it.
bool was_skipped(const v1::Case& of);
/// Whether the case's figures may stand in a history or for a label.
bool has_usable_figures(const v1::Run& run, const v1::Case& of);
bool is_higher_better(const std::string& name, const v1::Metric& metric);
/// The time, or what comes nearest among `names`.
std::string default_metric(const std::vector<std::string>& names);
/// With its default.
double margin_of(const v1::CompareSpec& spec);
/// The tool of a SIMULATED metric, and empty for any other.
std::string tool_of(const v1::Metric& metric);

/// The metric's value in each sample that has one and is not set aside, or in each simulation.
/// Call this rather than reading the samples: a large import keeps its values in the metric.
std::vector<double> kept_values(const v1::Case& of, const std::string& metric);

/// Enough of an id to name a run among millions.
std::string short_id(const std::string& id);

/// All but the uid, which the run does not hold.
v1::RunSummary summarize_run(const v1::Run& run);

/// What a history keeps of the case. It has no metrics unless the figures are usable.
v1::CaseSummary summarize_case(const v1::Run& run, const v1::Case& of);
v1::CaseSummary summarize_without_metrics(const v1::Run& run, const v1::Case& of);

/// Those that the case's executions ended with, in order; none if all succeeded.
std::vector<int> exit_statuses(const v1::Case& of);
/// `status 0 or signal 11`, for the result of exit_statuses.
std::string describe_statuses(const std::vector<int>& statuses);

/// Whether the warning is about the machine, and so about every figure of its run.
bool tells_of_unsteadiness(const v1::Warning& warning);

/// Such as the `-8` of a Go benchmark's name; empty if there is none.
std::string number_suffix(const std::string& name);

/// The values of the case's placeholders, by their names.
std::map<std::string, std::string> settings_of(const v1::Case& of);
/// Empty if the case has no such parameter.
std::string parameter_of(const v1::Case& of, const std::string& name);
/// One without a source if the case has no such metric.
const v1::Metric& metric_of(const v1::Case& of, const std::string& name);

/// To a run, a comparison or a profile.
void add_warning(auto& result, std::string_view code, std::string_view message) {
  v1::Warning& warning = *result.add_warnings();
  warning.set_code(std::string(code));
  warning.set_message(std::string(message));
}

}  // namespace counters
