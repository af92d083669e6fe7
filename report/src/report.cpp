#include "report/report.hpp"

#include <fmt/format.h>

#include <map>

#include "formats/views.hpp"
#include "page.hpp"
#include "plots.hpp"
#include "proto/runs.hpp"
#include "proto/text.hpp"

namespace counters::report {
namespace {

constexpr std::size_t kLongestTitle = 200;

using CasesByName = std::map<std::string, const v1::Case*>;

void index_cases(const v1::Run& run, CasesByName& cases) {
  for (const v1::Case& each : run.cases()) {
    if (!each.samples().empty()) cases[each.name()] = &each;
  }
}

const v1::Case* find_case(const CasesByName& cases, const std::string& name) {
  const auto found = cases.find(name);
  return found == cases.end() ? nullptr : found->second;
}

}  // namespace

std::string run_page(const v1::Run& run) {
  Page page{.kind = run.has_comparison() ? "Comparison" : "Run",
            .title = shortened(summarize_run(run).workload(), kLongestTitle),
            .verdict = run.comparison().verdict(),
            .troubles = formats::describe_troubles(run),
            .figures = formats::describe(run)};
  if (run.has_comparison()) {
    CasesByName cases;
    index_cases(run, cases);
    page.overview = run.spec().has_suite() ? benchmark_ratio_section(run.comparison())
                                           : metric_ratio_section(run.comparison());
    page.details.push_back(distribution_section(
        run.comparison(),
        [&](std::uint32_t, const std::string& name) { return find_case(cases, name); }));
  } else {
    page.overview = throughput_section(run);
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
      .overview = benchmark_ratio_section(comparison),
      .figures = formats::describe(comparison)};
  for (const v1::Warning& warning : comparison.warnings()) {
    page.troubles.emplace_back("Warning: " + warning.message());
  }
  page.details.push_back(distribution_section(comparison, find));
  return to_html(page);
}

std::string history_page(const v1::History& history) {
  return to_html({.kind = "History",
                  .title = shortened(history.name(), kLongestTitle),
                  .overview = history_section(history),
                  .figures = formats::describe(history)});
}

}  // namespace counters::report
