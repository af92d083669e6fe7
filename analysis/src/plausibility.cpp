#include "analysis/plausibility.hpp"

#include <fmt/core.h>
#include <utility>

#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

/// Well above what the widest processors retire.
constexpr double kMostInstructionsPerCycle = 20;

/// Sets the doubt on `cycles`, and on the instructions that were counted with the same modifier.
bool flag_if_impossible(const std::string& cycles, v1::Case& of) {
  const std::string modifier = cycles.substr(std::min(cycles.find(':'), cycles.size()));
  const double counted = metric_of(of, cycles).median();
  for (const std::string& name : {kInstructions + modifier, std::string(kCountedInstructions)}) {
    const v1::Metric& instructions = metric_of(of, name);
    if (!metric_of(of, cycles).has_median() || instructions.source() == v1::SIMULATED ||
        instructions.median() <= kMostInstructionsPerCycle * counted) {
      continue;
    }
    const std::string doubt =
        fmt::format("{:.0f} instructions in {:.0f} cycles are impossible, so a counter is wrong",
                    instructions.median(), counted);
    for (const std::string& each : {cycles, name, std::string(kIpc)}) {
      if (of.metrics().contains(each)) (*of.mutable_metrics())[each].set_doubt(doubt);
    }
    return true;
  }
  return false;
}

}  // namespace

void flag_impossible_counts(v1::Run& run) {
  bool has_warned = false;
  for (v1::Case& each : *run.mutable_cases()) {
    for (const std::string& name : each.metric_order()) {
      const std::string event = name.substr(0, name.find(':'));
      if ((event != "cycles" && event != "cpu-cycles") || !flag_if_impossible(name, each)) continue;
      if (std::exchange(has_warned, true)) continue;
      add_warning(run, "impossible-counts", each.name() + ": " + metric_of(each, name).doubt());
    }
  }
}

}  // namespace counters::analysis
