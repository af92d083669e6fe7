#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "proto/metrics.hpp"
#include "views/document/numbers.hpp"
#include "views/profile/parts.hpp"
#include "views/text/metric_cells.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

using FunctionCost = v1::Profile::Cost;

std::vector<const ProfileRow*> rows_of(const v1::Profile& profile) {
  std::vector<const ProfileRow*> rows;
  for (const ProfileRow& row : profile.functions()) rows.push_back(&row);
  if (profile.has_rest()) rows.push_back(&profile.rest());
  if (profile.has_overlap()) rows.push_back(&profile.overlap());
  rows.push_back(&profile.total());
  return rows;
}

/// The row with its inclusive costs in place of its own.
ProfileRow as_inclusive(ProfileRow row) {
  for (FunctionCost& cost : *row.mutable_costs()) {
    cost.clear_value();
    if (cost.has_inclusive()) cost.set_value(cost.inclusive());
    cost.set_samples(1);
  }
  row.set_difference(row.inclusive_difference());
  row.set_difference_error(row.inclusive_difference_error());
  return row;
}

class ProfileView : ProfileCells {
 public:
  ProfileView(const v1::Profile& of, ProfileParts parts) : ProfileCells(of), parts_(parts) {}

  Document document() && {
    for (int side = 0; side < profile.sides_size(); ++side) add_heading(side);
    document_.insert(document_.end(), {"", function_grid()});
    add_changed_path(*this, document_);
    if (Grid details = detail_grid(); details.columns.size() > 1 && !details.rows.empty())
      document_.insert(document_.end(), {"", std::move(details)});
    add_merged();
    add_callers(*this, document_);
    add_lines(*this, document_);
    for (int side = 0; side < profile.sides_size() && !is_exact; ++side)
      add_threads(*this, side, parts_.has_all_threads, document_);
    for (int side = 0; side < profile.sides_size(); ++side) add_assembly(*this, side, document_);
    add_legend();
    return std::move(document_);
  }

 private:
  void add_heading(int index) {
    const v1::Profile::Side& side = profile.sides(index);
    std::string line = (is_pair ? label(index) + ": " : "") + shortened(side.name(), 90);
    if (!is_exact) {
      line += fmt::format(
          " ({}{}, {} lost{})",
          counted(profile.total().costs(index).samples(), "sample", "samples"),
          profile.observed() ? "" : " in " + counted(side.executions(), "execution", "executions"),
          grouped(static_cast<double>(side.lost_samples())),
          side.cut_stacks() > 0 ? ", " + counted(side.cut_stacks(), "stack cut", "stacks cut")
                                : "");
    }
    document_.emplace_back(line);
    if (index + 1 < profile.sides_size()) return;
    document_.emplace_back(fmt::format(
        "Each function's {} {} {}{}", is_pair && parts_.is_by_inclusive ? "inclusive" : "own",
        heading(), profile.observed() ? "while it was observed" : "per execution",
        is_pair ? ", largest difference first" : ""));
  }

  /// Blank if the function is in several modules, as when each side has it in its own executable.
  static std::string module_cell(const ProfileRow& row) {
    std::set<std::string> modules;
    for (const FunctionCost& cost : row.costs())
      modules.insert(cost.modules().begin(), cost.modules().end());
    return modules.size() == 1 ? shortened(*modules.begin(), 14) : "";
  }

  static std::string size_cell(const FunctionCost& cost) {
    if (!cost.has_code_bytes()) return "";
    return grouped(static_cast<double>(cost.code_bytes()));
  }

  Grid function_grid() const {
    constexpr double kOverlapWorthShowing = 0.005;
    Grid grid{{{"function"}, {"module"}}};
    add_columns(grid);
    for (const char* name : {"inclusive", "instances", "code bytes"})
      grid.columns.push_back({name, Column::kRight});
    for (const ProfileRow* row : rows_of(profile)) {
      const bool is_overlap = row == &profile.overlap();
      const auto matters = [](const FunctionCost& cost) {
        return cost.share() > kOverlapWorthShowing;
      };
      if (is_overlap && std::ranges::none_of(row->costs(), matters)) continue;
      if (row == &profile.rest() && is_pair && parts_.is_by_inclusive) continue;
      std::vector<std::string>& cells = grid.rows.emplace_back();
      cells = {
          is_overlap ? "(less, in parallel)" : row->name() + (row->inlined() ? " (inlined)" : ""),
          module_cell(*row)};
      if (is_pair && parts_.is_by_inclusive && row->has_inclusive_difference()) {
        add_cells(as_inclusive(*row), cells);
      } else {
        add_cells(*row, cells);
      }
      const FunctionCost& cost = is_pair ? FunctionCost::default_instance() : row->costs(0);
      cells.insert(cells.end(),
                   {cost.has_inclusive_share() ? share_text(cost.inclusive_share()) : "",
                    cost.instances() > 1 ? std::to_string(cost.instances()) : "", size_cell(cost)});
    }
    if (!is_exact) grid.rows.back().front() = "(total, wall time)";
    return fitted(std::move(grid));
  }

  /// The columns that the first table has no room for. With two sides, lists only the functions
  /// that differ in these columns or have several instances.
  Grid detail_grid() const {
    Grid grid{{{"function"}}};
    for (const char* name : {"instances", "code bytes", "stack loads", "stack stores"})
      grid.columns.push_back({name, Column::kRight});
    const auto cells_of = [&](const FunctionCost& cost, bool has_instances) {
      const auto count = [&](std::uint64_t executed) {
        return cost.has_stack_loads() ? marked(static_cast<double>(executed)) : "";
      };
      return std::vector<std::string>{
          is_pair && has_instances ? std::to_string(cost.instances()) : "",
          is_pair ? size_cell(cost) : "", count(cost.stack_loads()), count(cost.stack_stores())};
    };
    for (const ProfileRow& row : profile.functions()) {
      const FunctionCost& last = *row.costs().rbegin();
      const bool has_instances = std::max(row.costs(0).instances(), last.instances()) > 1;
      const std::vector<std::string> base = cells_of(row.costs(0), has_instances);
      std::vector<std::string> cells = cells_of(last, has_instances);
      if (is_pair ? cells == base && !has_instances : !last.has_stack_loads()) continue;
      for (std::size_t index = 0; index < cells.size(); ++index) {
        if (cells[index] == base[index]) continue;
        cells[index] = fmt::format("{} → {}", base[index].empty() ? "-" : base[index],
                                   cells[index].empty() ? "-" : cells[index]);
      }
      cells.insert(cells.begin(), row.name());
      grid.rows.push_back(std::move(cells));
    }
    return fitted(std::move(grid));
  }

  void add_merged() {
    constexpr int kMostNames = 3;
    Document lines;
    for (const ProfileRow& row : profile.functions()) {
      std::vector<std::string> lists;
      for (const FunctionCost& cost : row.costs()) {
        std::string& list = lists.emplace_back();
        for (int index = 0; index < std::min(cost.merged_size(), kMostNames); ++index)
          list += (index > 0 ? ", " : "") + abbreviated(cost.merged(index), 70);
        if (cost.merged_size() > kMostNames)
          list += fmt::format(" and {} more", cost.merged_size() - kMostNames);
      }
      const bool is_alike = lists.front() == lists.back();
      for (int side = 0; side < (is_alike ? 1 : 2); ++side) {
        if (lists[side].empty()) continue;
        lines.emplace_back(fmt::format("{} includes {}, merged to one address{}.",
                                       abbreviated(row.name(), 70), lists[side],
                                       is_alike ? "" : " in " + label(side)));
      }
    }
    if (!lines.empty()) document_.emplace_back("");
    document_.insert(document_.end(), lines.begin(), lines.end());
  }

  void add_legend() {
    if (is_exact) {
      v1::Metric metric;
      metric.set_source(v1::SIMULATED);
      if (profile.has_tool()) metric.set_tool(profile.tool());
      metric.set_median(0);
      MetricCells cells;
      cells.cell(profile.metric(), metric);
      return cells.add_notes(document_);
    }
    document_.insert(
        document_.end(),
        {"",
         fmt::format(
             "~ estimated from samples of the CPU clock; errors at 95%{}; - no samples{}",
             is_pair ? fmt::format(", corrected for {} comparisons", profile.comparisons()) : "",
             is_pair ? "; noise: within the error" : "")});
    if (profile.scope() == v1::USER) {
      document_.emplace_back(
          "User space only; include the kernel with: sysctl kernel.perf_event_paranoid=1");
    }
  }

  ProfileParts parts_;
  Document document_;
};

}  // namespace

Document describe(const v1::Profile& profile, ProfileParts parts) {
  return ProfileView(profile, parts).document();
}

Grid records(const v1::Profile& profile) {
  Grid grid;
  for (const char* name :
       {"function", "side", "modules", "merged", "metric", "unit", "source", "scope"})
    grid.columns.push_back({name});
  for (const char* name :
       {"value", "error", "share", "samples", "instances", "code_bytes", "stack_loads",
        "stack_stores", "difference", "difference_error", "inclusive", "inclusive_error"})
    grid.columns.push_back({name, Column::kRight});
  const auto number = [](bool has, auto value) { return has ? fmt::to_string(value) : ""; };
  for (const ProfileRow* row : rows_of(profile)) {
    for (int side = 0; side < row->costs_size(); ++side) {
      const FunctionCost& cost = row->costs(side);
      grid.rows.push_back({row->name(),
                           profile.sides(side).name(),
                           fmt::format("{}", fmt::join(cost.modules(), "; ")),
                           fmt::format("{}", fmt::join(cost.merged(), "; ")),
                           profile.metric(),
                           profile.unit(),
                           v1::Source_Name(profile.source()),
                           v1::Scope_Name(profile.scope()),
                           number(cost.has_value(), cost.value()),
                           number(cost.has_error(), cost.error()),
                           number(cost.has_share(), cost.share()),
                           number(cost.has_samples(), cost.samples()),
                           number(cost.has_instances(), cost.instances()),
                           number(cost.has_code_bytes(), cost.code_bytes()),
                           number(cost.has_stack_loads(), cost.stack_loads()),
                           number(cost.has_stack_stores(), cost.stack_stores()),
                           number(side > 0 && row->has_difference(), row->difference()),
                           number(side > 0 && row->has_difference_error(), row->difference_error()),
                           number(cost.has_inclusive(), cost.inclusive()),
                           number(cost.has_inclusive_error(), cost.inclusive_error())});
    }
  }
  return grid;
}

}  // namespace counters::views
