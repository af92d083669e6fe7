#include "engine/harnesses/slice_results.hpp"

#include <algorithm>

#include "base/failure.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/process/spawn.hpp"
#include "exchange/result_files.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

void add_cases_of(v1::Run run, Reported& reported) {
  std::ranges::move(*run.mutable_cases(), std::back_inserter(reported.cases));
}

double mean_per_iteration(const v1::Case& reported, const std::string& name) {
  double total = 0;
  double iterations = 0;
  for (const v1::Sample& sample : reported.samples()) {
    const auto value = sample.values().find(name);
    if (value == sample.values().end()) continue;
    total += value->second * std::max(sample.calls(), 1U);
    iterations += std::max(sample.calls(), 1U);
  }
  return iterations > 0 ? total / iterations : metric_of(reported, name).median();
}

/// The line that says what went wrong: that of a panic in Go or Rust, or else the last.
std::string telling_line(const std::string& errors) {
  const std::vector<std::string> lines = lines_of(errors);
  auto found = std::ranges::find_if(lines, [](const std::string& line) {
    return line.starts_with("panic: ") || line.find(" panicked at ") != std::string::npos;
  });
  if (found == lines.end()) return lines.empty() ? "" : lines.back();
  // Rust gives the place first, and the message on the next line.
  return found->ends_with(':') && found + 1 != lines.end() ? *found + " " + found[1] : *found;
}

}  // namespace

Reported read_reported(std::string text) {
  constexpr char kShown[] = "its output";
  Reported reported;
  try {
    for (v1::Run& run : exchange::read_printed_results(std::move(text), kShown)) {
      // Anything else is an export of ours, which the command has not measured just now.
      if (run.spec().imported().file() == kShown) add_cases_of(std::move(run), reported);
    }
  } catch (const Failure& failure) {
    reported.damage = failure.what();
  }
  return reported;
}

Reported take_reported(const Path& path) {
  Reported reported;
  std::error_code error;
  try {
    if (exists(path, error))
      exchange::read_results(path, [&](v1::Run run) { add_cases_of(std::move(run), reported); });
  } catch (const Failure& failure) {
    reported.damage = failure.what();
  }
  remove_all(path, error);
  return reported;
}

SliceResult result_of(const v1::Case& reported) {
  if (reported.has_failure()) return {.failure = reported.failure()};
  SliceResult result;
  for (const v1::Sample& sample : reported.samples()) result.iterations += sample.calls();
  for (const std::string& name : reported.metric_order()) {
    const v1::Metric& metric = metric_of(reported, name);
    analysis::Figure& figure =
        result.figures.emplace_back(analysis::Figure{.name = name,
                                                     .unit = metric.unit(),
                                                     .reason = metric.reason(),
                                                     .is_upper_bound = metric.upper_bound()});
    if (metric.has_higher_is_better()) result.higher_is_better[name] = metric.higher_is_better();
    if (!metric.has_median()) continue;
    figure.value = mean_per_iteration(reported, name);
    figure.source = v1::IMPORTED;
    figure.scope = metric.scope();
  }
  return result;
}

SliceResult result_of(const v1::Case* own, const Reported& reported,
                      const Launcher::Execution& execution) {
  // A benchmark that crashed before its result was printed looks skipped.
  if (own != nullptr && own->has_failure() && !was_skipped(*own) && !execution.has_hung)
    return result_of(*own);
  if (const auto failure = failure_of(execution)) return {.failure = failure};
  if (own != nullptr) return result_of(*own);
  return {.failure =
              "failed: " + reported.damage.value_or("the harness reported no result for it")};
}

const v1::Case* find_reported(const Reported& reported, const std::string& name) {
  const auto found = std::ranges::find(reported.cases, name, &v1::Case::name);
  return found == reported.cases.end() ? nullptr : &*found;
}

std::optional<std::string> failure_of(const Launcher::Execution& execution) {
  if (execution.has_hung) {
    const auto waited =
        std::chrono::floor<std::chrono::seconds>(Nanoseconds(execution.outcome.wall_ns));
    return fmt::format("hung: it had not ended after {} s; a longer --timeout gives it more",
                       waited.count());
  }
  if (execution.outcome.status == 0) return std::nullopt;
  const std::string line = telling_line(execution.error_tail);
  return fmt::format("failed: it {}{}{}", describe_status(execution.outcome.status),
                     line.empty() ? "" : ", and wrote: ", line);
}

}  // namespace counters::engine
