#include "analysis/compare/causes.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

constexpr double kShareWorthNaming = 0.25;

using ComparedRow = v1::Comparison::Row;

/// With or without a modifier.
ComparedRow* find_row(std::vector<ComparedRow>& rows, const std::string& event) {
  const auto found = std::ranges::find_if(rows, [&](const ComparedRow& row) {
    return row.has_ratio() && row.metric().substr(0, row.metric().find(':')) == event;
  });
  return found == rows.end() ? nullptr : &*found;
}

}  // namespace

void add_causes(const ComparedRow& cpu, std::vector<ComparedRow>& rows) {
  ComparedRow* const wall = find_row(rows, kWallTime);
  if (wall == nullptr || !cpu.has_ratio()) return;
  if (wall->verdict() != v1::WORSE && wall->verdict() != v1::BETTER) return;
  if (wall->means().decide()) return;  // The ratios below are those of the typical execution.
  const auto add = [&](const char* factor, double share) {
    if (share < kShareWorthNaming || !std::isfinite(share)) return;
    v1::Comparison::Cause& cause = *wall->add_causes();
    cause.set_factor(factor);
    cause.set_share(std::min(share, 1.0));  // Another factor may pull the other way.
  };
  constexpr double kParallelLoad = 1.05;
  const double cores_before = cpu.base() / wall->base();
  const double cores_after = cores_before * cpu.ratio() / wall->ratio();
  const bool is_parallel = std::max(cores_before, cores_after) > kParallelLoad;
  const double busy_before = std::min(cpu.base(), wall->base());
  const double busy_after = std::min(busy_before * cpu.ratio(), wall->base() * wall->ratio());
  // On one core, time is CPU time plus waiting. On several, it is CPU time over the busy cores.
  const double cpu_share = is_parallel
                               ? std::log(cpu.ratio()) / std::log(wall->ratio())
                               : (busy_after - busy_before) / (wall->base() * (wall->ratio() - 1));
  const auto share_of = [&](double ratio) {
    return cpu_share * std::log(ratio) / std::log(cpu.ratio());
  };
  const ComparedRow* const instructions = find_row(rows, "instructions");
  const ComparedRow* const ipc = find_row(rows, kIpc);
  const ComparedRow* const clock = find_row(rows, kFrequency);
  const double of_clock = clock != nullptr ? share_of(1 / clock->ratio()) : 0;
  double unexplained = cpu_share - of_clock;
  if (instructions != nullptr && ipc != nullptr) {
    add("instructions", share_of(instructions->ratio()));
    add("cycles per instruction", share_of(1 / ipc->ratio()));
    unexplained -= share_of(instructions->ratio() / ipc->ratio());
  }
  add("CPU time", unexplained);
  add("clock speed", of_clock);
  add(is_parallel ? "parallelism" : "waiting", 1 - cpu_share);
  std::sort(wall->mutable_causes()->begin(), wall->mutable_causes()->end(),
            [](const auto& a, const auto& b) { return a.share() > b.share(); });
}

}  // namespace counters::analysis
