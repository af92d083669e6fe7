#include "analysis/evidence/plausibility.hpp"

#include <fmt/format.h>
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <optional>
#include <utility>

#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

/// Well above what the widest processors retire.
constexpr double kMostInstructionsPerCycle = 20;

/// Google Benchmark writes events in capitals, and perf may add a modifier.
std::string event_of(const std::string& name) {
  return boost::to_lower_copy(name.substr(0, name.find(':')));
}

/// The metrics of a case that count these events.
std::vector<std::string> counted_as(const v1::Case& of,
                                    std::initializer_list<std::string_view> events) {
  std::vector<std::string> names;
  for (const std::string& name : of.metric_order()) {
    const v1::Metric& metric = metric_of(of, name);
    if (metric.has_median() && metric.source() != v1::SIMULATED &&
        std::ranges::count(events, event_of(name)) > 0) {
      names.push_back(name);
    }
  }
  return names;
}

/// Returns the doubt that it has set, if any.
std::optional<std::string> flag_case(v1::Case& of) {
  std::optional<std::string> doubt;
  for (const std::string& cycles : counted_as(of, {"cycles", "cpu-cycles"})) {
    for (const std::string& instructions : counted_as(of, {kInstructions, kCountedInstructions})) {
      const v1::Metric& spent = metric_of(of, cycles);
      const v1::Metric& executed = metric_of(of, instructions);
      const bool covers_them = spent.scope() == executed.scope() || spent.scope() == v1::ALL;
      if (!covers_them || executed.median() <= kMostInstructionsPerCycle * spent.median()) continue;
      doubt =
          fmt::format("{:.0f} instructions in {:.0f} cycles are impossible, so a counter is wrong",
                      executed.median(), spent.median());
      for (const std::string& name : {cycles, instructions, std::string(kIpc)}) {
        if (of.metrics().contains(name)) (*of.mutable_metrics())[name].set_doubt(*doubt);
      }
    }
  }
  return doubt;
}

}  // namespace

void flag_impossible_counts(v1::Run& run) {
  bool has_warned = false;
  for (v1::Case& each : *run.mutable_cases()) {
    const std::optional<std::string> doubt = flag_case(each);
    if (doubt && !std::exchange(has_warned, true))
      add_warning(run, "impossible-counts", each.name() + ": " + *doubt);
  }
}

}  // namespace counters::analysis
