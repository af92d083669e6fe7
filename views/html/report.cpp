#include "views/html/report.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <set>

#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/html/conclusions.hpp"
#include "views/html/page.hpp"
#include "views/html/plots/plots.hpp"
#include "views/text/views.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kLongestTitle = 200;

using CasesByName = std::map<std::string, const v1::Case*>;

void index_cases(const v1::Run& run, CasesByName& cases) {
  for (const v1::Case& each : run.cases()) {
    if (!each.samples().empty() || !each.metrics().empty()) cases[each.name()] = &each;
  }
}

const v1::Case* find_case(const CasesByName& cases, const std::string& name) {
  const auto found = cases.find(name);
  return found == cases.end() ? nullptr : found->second;
}

using Warnings = google::protobuf::RepeatedPtrField<v1::Warning>;

/// Appends the warnings to `troubles`, each only once, as the runs on a page tend to share
/// warnings.
views::Document with_warnings(views::Document troubles, const Warnings& warnings) {
  std::set<std::string> seen;
  for (const views::Block& block : troubles) {
    if (const auto* line = std::get_if<std::string>(&block)) seen.insert(*line);
  }
  for (const v1::Warning& warning : warnings) {
    const std::string line = "Warning: " + warning.message();
    if (seen.insert(line).second) troubles.emplace_back(line);
  }
  return troubles;
}

}  // namespace

std::string run_page(const v1::Run& run) {
  Page page{.kind = run.has_comparison() ? "Comparison" : "Run",
            .title = shortened(summarize_run(run).workload(), kLongestTitle),
            .verdict = run.comparison().verdict(),
            .troubles = with_warnings(views::describe_troubles(run), run.comparison().warnings()),
            .figures = views::describe(run)};
  if (run.has_comparison()) {
    page.conclusion = conclusion(run.comparison());
    page.gate = gate_conclusion(run.comparison());
    CasesByName cases;
    index_cases(run, cases);
    page.overview = compares_benchmarks(run) ? benchmark_ratio_section(run.comparison())
                                             : metric_ratio_section(run.comparison());
    page.details.push_back(distribution_section(
        run.comparison(),
        [&](std::uint32_t, const std::string& name) { return find_case(cases, name); }));
  } else if (run.spec().has_observed()) {
    page.overview = interval_section(run);
  } else {
    page.overview = run.spec().has_sum() ? throughput_section(run) : parameter_section(run);
    page.details.push_back(distribution_section(run));
  }
  page.details.push_back(clock_section(run));
  return to_html(page);
}

std::string diff_page(const v1::Comparison& comparison, const std::vector<v1::RunSet>& sides) {
  std::vector<CasesByName> cases(sides.size());
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const v1::Run& run : sides[side].runs()) index_cases(run, cases[side]);
  }
  const auto find = [&](std::uint32_t side, const std::string& name) {
    return side < cases.size() ? find_case(cases[side], name) : nullptr;
  };
  Page page{
      .kind = "Comparison of separate results",
      .title = shortened(fmt::format("{}", fmt::join(comparison.sides(), " vs ")), kLongestTitle),
      .verdict = comparison.verdict(),
      .conclusion = conclusion(comparison),
      .gate = gate_conclusion(comparison),
      .troubles = with_warnings({}, comparison.warnings()),
      .overview = benchmark_ratio_section(comparison),
      .figures = views::describe(comparison)};
  page.details.push_back(distribution_section(comparison, find));
  return to_html(page);
}

std::string history_page(const v1::History& history) {
  return to_html({.kind = "History",
                  .title = shortened(history.name(), kLongestTitle),
                  .conclusion = conclusion(history),
                  .troubles = with_warnings({}, history.warnings()),
                  .overview = history_section(history),
                  .figures = views::describe(history)});
}

std::string profile_page(const v1::Profile& profile, const CallGraph& graph) {
  std::vector<std::string> names;
  for (const v1::Profile::Side& side : profile.sides()) names.push_back(side.name());
  return to_html({.kind = "Profile",
                  .title = shortened(fmt::format("{}", fmt::join(names, " vs ")), kLongestTitle),
                  .troubles = with_warnings({}, profile.warnings()),
                  .flame = flame_plot(profile, graph),
                  .figures = views::describe(profile)});
}

}  // namespace counters::report
