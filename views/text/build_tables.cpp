// The tables for a comparison of builds, from `matrix` or from the final run of `flags`.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <sstream>

#include "base/command_line.hpp"
#include "base/text.hpp"
#include "proto/runs.hpp"
#include "views/document/numbers.hpp"
#include "views/text/change_cells.hpp"
#include "views/text/run_parts.hpp"

namespace counters::views {
namespace {

const v1::Case& case_of(const v1::Run& run, const v1::Build& build) {
  return build.side() < std::size_t(run.cases_size()) ? run.cases(int(build.side()))
                                                      : v1::Case::default_instance();
}

const ComparisonRow& row_of(const v1::Comparison& comparison, const v1::Build& build) {
  for (const ComparisonRow& row : comparison.rows()) {
    if (row.decides() && row.side() == build.side()) return row;
  }
  return ComparisonRow::default_instance();
}

/// The change as a table cell, with a question mark if the verdict is inconclusive.
std::string judged_change(const ComparisonRow& row) {
  if (row.verdict() == v1::SAME) return "same";
  if (row.means().decide() && row.means().has_ratio())
    return "mean " + percent_change(row.means().ratio());
  if (!row.has_ratio()) return "n/a";
  return percent_change(row.ratio()) + (row.verdict() == v1::INCONCLUSIVE ? "?" : "");
}

/// For a harness it is that of the geometric means. The verdicts are its benchmarks'.
std::string build_change(const v1::Run& run, const v1::Build& build) {
  if (!has_harness(run)) return judged_change(row_of(run.comparison(), build));
  const std::string& metric = run.comparison().metric();
  const double ratio =
      metric_of(case_of(run, build), metric).median() / metric_of(run.cases(0), metric).median();
  return std::isnormal(ratio) ? percent_change(ratio) : "n/a";
}

Grid ranking_grid(const v1::Run& run, MetricCells& cells) {
  const v1::Comparison& comparison = run.comparison();
  std::vector<std::string> metrics{comparison.metric()};
  for (const char* usual : {kWallTime, kInstructions, kIpc, kPageFaults}) {
    if (usual == comparison.metric() || !run.cases(0).metrics().contains(usual)) continue;
    if (cells.shows(usual, metric_of(run.cases(0), usual), is_informative(run.cases(0), usual)))
      metrics.emplace_back(usual);
  }
  Grid grid{{{"build"}}};
  for (const std::string& name : metrics) {
    grid.columns.push_back({heading_of(name), Column::kRight});
  }
  grid.columns.insert(grid.columns.begin() + 2, {"change", Column::kRight});
  for (const char* heading : {"built in", "file", "code"})
    grid.columns.push_back({heading, Column::kRight});
  for (const v1::Build& build : comparison.builds()) {
    if (!build.has_side()) continue;
    std::vector<std::string>& row = grid.rows.emplace_back(1, shortened(build.name(), 60));
    for (const std::string& name : metrics) {
      row.push_back(
          build.has_same_code_as() ? "\"" : cells.cell(name, metric_of(case_of(run, build), name)));
    }
    const std::string change = build.side() == 0 ? "baseline" : build_change(run, build);
    row.insert(row.begin() + 2, build.has_same_code_as() ? "\"" : change);
    row.insert(row.end(),
               {quantity(build.build_ns(), "ns"), quantity(double(build.file_bytes()), "bytes"),
                build.has_code_bytes() ? quantity(double(build.code_bytes()), "bytes") : "n/a"});
  }
  return grid;
}

void add_ranking(const v1::Run& run, MetricCells& cells, Document& document) {
  const Grid grid = ranking_grid(run, cells);
  document.insert(document.end(),
                  {"",
                   "Builds, from the best " + heading_of(run.comparison().metric()) +
                       (has_harness(run) ? ", as geometric means of their benchmarks" : ""),
                   grid});
  const auto has_mark = [&](char mark) {
    return std::ranges::any_of(grid.rows, [&](const auto& row) { return row[2].ends_with(mark); });
  };
  if (has_mark('"'))
    document.emplace_back(
        "\" has the same machine code as the build above, and was measured with it");
  if (has_mark('?')) {
    const auto& builds = run.comparison().builds();
    const auto first = std::ranges::find_if(builds, [&](const v1::Build& each) {
      return each.has_side() && build_change(run, each).ends_with('?');
    });
    document.emplace_back("? is inconclusive; for the first such build, " +
                          row_of(run.comparison(), *first).reason());
  }
  std::map<std::string, std::vector<std::string>> failures;
  for (const v1::Build& build : run.comparison().builds()) {
    if (build.has_failure()) failures[build.failure()].push_back(build.name());
  }
  for (const auto& [failure, names] : failures) {
    document.emplace_back("");
    std::istringstream lines(fmt::format("With {}, {}", fmt::join(names, " and with "), failure));
    for (std::string line; std::getline(lines, line);) document.emplace_back(line);
  }
}

void add_effects(const v1::Comparison& comparison, Document& document) {
  std::vector<std::pair<std::string, Grid>> grids;
  // A share belongs to a whole setting, so it is shown only on the setting's first row.
  std::set<std::pair<std::string, std::string>> shared;
  for (const v1::Comparison::Effect& effect : comparison.effects()) {
    const ComparisonRow& row = effect.change();
    const bool shows_share =
        effect.has_share() && shared.emplace(row.metric(), effect.setting()).second;
    if (grids.empty() || grids.back().first != row.metric()) {
      grids.emplace_back(row.metric(), Grid{{{"setting"},
                                             {"against"},
                                             {"change", Column::kRight},
                                             {"verdict"},
                                             {"by the other settings", Column::kRight},
                                             {"share", Column::kRight}}});
    }
    grids.back().second.rows.push_back(
        {shortened(row.name(), 40), shortened(quote_argument(row.base_case()), 20),
         row.has_ratio() ? percent_change(row.ratio()) : "", verdict_cell(row),
         effect.least() == effect.most()
             ? ""
             : percent_change(effect.least()) + " to " + percent_change(effect.most()),
         shows_share ? fmt::format("{:.0f}%", 100 * effect.share()) : ""});
  }
  for (const auto& [metric, grid] : grids) {
    document.insert(
        document.end(),
        {"",
         fmt::format("What each setting does to {}, and its share of the builds' variation",
                     heading_of(metric)),
         without_empty_columns(grid)});
  }
}

void add_flag_finding(const v1::Comparison& comparison, Document& document) {
  const v1::FlagSearch& search = comparison.flags();
  const std::string metric = heading_of(comparison.metric());
  document.emplace_back("");
  if (search.minimal().empty()) {
    const char* why = search.comparisons() == 0 ? "do not change the machine code"
                      : search.effect() == v1::SAME
                          ? "make no difference beyond the margin"
                          : "make no difference that these samples could show";
    const bool disagrees = comparison.verdict() == v1::BETTER || comparison.verdict() == v1::WORSE;
    document.emplace_back(fmt::format(
        "There is nothing to explain: the flags {}.{}", why,
        disagrees ? " The fresh comparison above does find a difference; try a larger --budget."
                  : ""));
    return;
  }
  std::vector<std::string> flags;
  for (const std::string& flag : search.minimal()) flags.push_back(quote_argument(flag));
  document.emplace_back(
      fmt::format("The {} in {} comes from {} of the {} flags, found in {} builds:",
                  search.effect() == v1::BETTER ? "gain" : "loss", metric, flags.size(),
                  search.tried_size(), search.builds()));
  document.emplace_back(fmt::format("  {}", fmt::join(flags, " ")));
  document.emplace_back(fmt::format(
      "{} by the fresh comparison above{}.", search.confirmed() ? "Confirmed" : "NOT confirmed",
      search.has_share()
          ? fmt::format(", where this subset gives {:.0f}% of the effect of all flags",
                        100 * search.share())
          : ""));
}

}  // namespace

void add_build_ranking(const v1::Run& run, MetricCells& cells, Document& document) {
  const v1::Comparison& comparison = run.comparison();
  add_ranking(run, cells, document);
  // With only one setting, its values are the builds themselves, and the table of effects would
  // repeat the ranking above.
  const auto& effects = comparison.effects();
  const auto is_another = [&](const auto& each) { return each.setting() != effects[0].setting(); };
  if (std::ranges::any_of(effects, is_another)) add_effects(comparison, document);
  if (comparison.has_flags()) add_flag_finding(comparison, document);
}

void add_build_tables(const v1::Run& run, MetricCells& cells, Document& document) {
  const v1::Comparison& comparison = run.comparison();
  add_build_ranking(run, cells, document);
  for (const ComparisonRow& row : comparison.rows()) {
    if (!row.decides() || !row.means().decide()) continue;
    document.emplace_back(
        fmt::format("{}: {}", shortened(row.name(), 60), means_line(row).value_or("")));
  }
  if (comparison.has_gate()) document.emplace_back(gate_line(comparison));
  if (const auto missed = missed_line(comparison)) document.emplace_back(*missed);
}

Grid build_records(const v1::Run& run) {
  Grid grid{{{"run"},
             {"label"},
             {"build"},
             {"flags"},
             {"same_code_as"},
             {"metric"},
             {"unit"},
             {"source"}}};
  for (const char* heading : {"value", "ratio", "low", "high"})
    grid.columns.push_back({heading, Column::kRight});
  grid.columns.insert(grid.columns.end(), {{"verdict"}, {"reason"}});
  for (const v1::Build& build : run.comparison().builds()) {
    const auto add = [&](const std::string& name, const v1::Metric& metric) {
      const auto& rows = run.comparison().rows();
      const auto found = std::ranges::find_if(rows, [&](const ComparisonRow& each) {
        return build.has_side() && each.side() == build.side() && each.metric() == name &&
               !each.region();
      });
      const ComparisonRow& row = found != rows.end() ? *found : ComparisonRow::default_instance();
      grid.rows.push_back(
          {run.id(), run.label(), build.name(),
           build.settings().contains("flags") ? build.settings().at("flags") : "",
           build.same_code_as(), name, metric.unit(), v1::Source_Name(metric.source()),
           number_field(metric.has_median(), metric.median()),
           number_field(row.has_ratio(), row.ratio()), number_field(row.has_low(), row.low()),
           number_field(row.has_high(), row.high()),
           found != rows.end() ? v1::Verdict_Name(row.verdict()) : "", metric.reason()});
    };
    v1::Metric fact;
    fact.set_source(build.has_side() ? v1::SOFTWARE : v1::UNAVAILABLE);
    if (!build.has_side()) {
      fact.set_reason(build.failure());
      add("", fact);
      continue;
    }
    for (const std::string& name : case_of(run, build).metric_order())
      add(name, metric_of(case_of(run, build), name));
    const auto add_fact = [&](const char* name, const char* unit, double value) {
      fact.set_unit(unit);
      fact.set_median(value);
      add(name, fact);
    };
    add_fact("build-time", "ns", build.build_ns());
    add_fact("file-size", "bytes", double(build.file_bytes()));
    if (build.has_code_bytes()) add_fact("code-size", "bytes", double(build.code_bytes()));
  }
  return grid;
}

}  // namespace counters::views
