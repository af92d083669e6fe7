#include "analysis/diff/host_history.hpp"

#include <algorithm>
#include <cmath>

#include "analysis/diff/configurations.hpp"
#include "analysis/diff/parameter_differences.hpp"
#include "base/quantities.hpp"
#include "proto/times.hpp"

namespace counters::analysis {
namespace {

constexpr std::ptrdiff_t kMostRuns = 100;

double seconds_of(const v1::CaseSummary& run) {
  return static_cast<double>(to_microseconds(run.submitted())) / 1e6;
}

}  // namespace

HostHistory::HostHistory(const v1::CaseSummary& base, const v1::CaseSummary& changed,
                         const std::function<v1::CaseSummaries()>& read_history)
    : distance_seconds_(std::abs(seconds_of(changed) - seconds_of(base))) {
  if (base.host().empty() || base.host() != changed.host()) return;
  const v1::CaseSummaries history = read_history();
  const Configurations configurations(history);
  const Configuration own = configurations.of(base);
  std::vector<const v1::CaseSummary*> alike;
  for (const v1::CaseSummary& run : history.summaries()) {
    if (run.host() == base.host() && run.cpu_model() == base.cpu_model() &&
        run.run() != base.run() && run.run() != changed.run() && !run.metrics().empty() &&
        configurations.of(run) == own) {
      alike.push_back(&run);
    }
  }
  // The newest runs, or an even choice from as far back as it takes to span the distance twice.
  const double earliest = std::min(seconds_of(base), seconds_of(changed)) - distance_seconds_;
  const auto spanning = std::ranges::count_if(
      alike, [&](const v1::CaseSummary* run) { return seconds_of(*run) >= earliest; });
  const std::ptrdiff_t chosen = std::min(std::ssize(alike), kMostRuns);
  const std::ptrdiff_t among = std::max(spanning, chosen);
  for (std::ptrdiff_t index = 0; index < chosen; ++index) {
    const v1::CaseSummary& run = *(alike.end() - among)[index * among / chosen];
    const auto same = std::ranges::find_if(
        runs_, [&](const v1::CaseSummary& earlier) { return seems_same_program(earlier, run); });
    programs_.push_back(static_cast<int>(same - runs_.begin()));
    runs_.push_back(run);
  }
}

std::vector<PastRun> HostHistory::runs_with(const std::string& metric, const v1::Metric& kind,
                                            Figure figure) const {
  std::vector<PastRun> past;
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    const auto found = runs_[index].metrics().find(metric);
    if (found == runs_[index].metrics().end()) continue;
    const v1::Metric& own = found->second;
    if (own.source() != kind.source() || own.scope() != kind.scope()) continue;
    const bool takes_mean = figure == Figure::kMean && own.has_mean();
    past.push_back({seconds_of(runs_[index]), takes_mean ? own.mean() : own.median(),
                    programs_[index], runs_[index].conditions().own_executable()});
  }
  return past;
}

}  // namespace counters::analysis
