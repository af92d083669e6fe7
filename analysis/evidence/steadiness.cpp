#include "analysis/evidence/steadiness.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "analysis/statistics/median.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

constexpr double kTolerableShare = 0.10;
constexpr double kTolerableClockRange = 0.15;

std::optional<std::string> find_kept_disturbances(const v1::Run& run,
                                                  const std::vector<std::string>& disturbances) {
  double kept = 0;
  for (const v1::Case& each : run.cases()) {
    for (const v1::Sample& sample : each.samples()) kept += sample.has_set_aside() ? 0 : 1;
  }
  if (static_cast<double>(disturbances.size()) <= kTolerableShare * kept) return std::nullopt;
  std::map<std::string, int> causes;
  for (const std::string& text : disturbances) ++causes[text.substr(0, text.find(':'))];
  const auto commonest = std::ranges::max_element(causes, {}, [](auto& c) { return c.second; });
  return fmt::format("{} of the {} samples in the figures were disturbed, mostly by {}",
                     disturbances.size(), kept, commonest->first);
}

std::optional<std::string> find_shared_core(const v1::Run& run) {
  double total_ns = 0;
  double lost_ns = 0;
  for (const v1::Case& each : run.cases()) {
    for (const v1::Sample& sample : each.samples()) {
      const auto wall = sample.values().find(kWallTime);
      if (wall == sample.values().end() || !sample.evidence().has_off_cpu_share()) continue;
      total_ns += wall->second * sample.calls();
      lost_ns += wall->second * sample.calls() * sample.evidence().off_cpu_share();
    }
  }
  if (lost_ns <= kTolerableShare * total_ns) return std::nullopt;
  return fmt::format("the run was off its CPU for {:.0f}% of the sampled time",
                     100 * lost_ns / total_ns);
}

/// Case by case, as wide vectors lower some CPUs' clocks by design.
std::optional<std::string> find_wandering_clock(const v1::Run& run) {
  Interval widest{1, 1};
  for (const v1::Case& each : run.cases()) {
    std::vector<double> speeds;
    for (const v1::Sample& sample : each.samples()) {
      if (sample.evidence().frequency_hz() > 0) speeds.push_back(sample.evidence().frequency_hz());
    }
    if (speeds.empty()) continue;
    const Interval range{quantile(speeds, 0.1), quantile(speeds, 0.9)};
    if (range.high / range.low > widest.high / widest.low) widest = range;
  }
  if (widest.high / widest.low - 1 <= kTolerableClockRange) return std::nullopt;
  return fmt::format("the clock moved between {:.2f} and {:.2f} GHz", widest.low / 1e9,
                     widest.high / 1e9);
}

}  // namespace

std::vector<v1::Warning> unsteadiness(const v1::Run& run,
                                      const std::vector<std::string>& kept_disturbances) {
  std::vector<v1::Warning> warnings;
  const auto add = [&](const char* code, const std::optional<std::string>& message) {
    if (!message) return;
    warnings.emplace_back().set_code(code);
    warnings.back().set_message(*message);
  };
  add("disturbed-samples", find_kept_disturbances(run, kept_disturbances));
  add("shared-core", find_shared_core(run));
  add("clock-moved", find_wandering_clock(run));
  return warnings;
}

}  // namespace counters::analysis
