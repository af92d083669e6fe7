#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.hpp"
#include "proto/metrics.hpp"
#include "views/document/numbers.hpp"
#include "views/text/metric_cells.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

using FunctionCost = v1::Profile::Cost;
using ProfileRow = v1::Profile::Function;

constexpr std::size_t kNarrowestName = 32;

std::size_t columns_in(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xc0) != 0x80; });
}

/// Drops the parameter list from the name of a template function. The template arguments are enough
/// to tell its instantiations apart.
void drop_template_parameters(std::string& name) {
  if (!name.ends_with(')') && !name.ends_with(") const")) return;
  int open = 0;
  for (std::size_t at = name.rfind(')'); at > 0; --at) {
    open += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (open > 0) continue;
    if (name.find('<') < at) name.erase(at);
    return;
  }
}

/// Drops namespace qualifiers from `name` until it fits in `room`.
void drop_outer_namespaces(std::string& name, std::size_t room) {
  constexpr std::string_view kLower = "abcdefghijklmnopqrstuvwxyz0123456789_";
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; name.size() > room && (at = name.find(kAnonymous)) != name.npos;)
    name.erase(at, kAnonymous.size());
  for (std::size_t at = 0; name.size() > room && at < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of(kLower, at), name.size());
    const bool is_outer = end > at && name.compare(end, 2, "::") == 0 &&
                          (at == 0 || std::string_view("<(&[ ").find(name[at - 1]) != name.npos) &&
                          (isalpha(name[end + 2] & 0x7f) != 0 || name[end + 2] == '_');
    if (is_outer) {
      name.erase(at, end + 2 - at);
    } else {
      at = end + 1;
    }
  }
}

/// Shortens `name` to fit in `room`, dropping the least informative parts first: a template
/// function's parameter list, then namespaces, then the last template arguments.
std::string abbreviated(std::string name, std::size_t room) {
  if (name.size() > room) drop_template_parameters(name);
  drop_outer_namespaces(name, room);
  if (name.size() <= room || !name.ends_with('>')) return shortened(name, room);
  std::size_t kept = room - 3;
  while ((name[kept] & 0xc0) == 0x80) --kept;
  return name.substr(0, kept) + "...";
}

/// Abbreviates the cells of column `names` to the width that the other columns leave on the page.
Grid fitted(Grid grid, std::size_t names = 0) {
  grid = without_empty_columns(std::move(grid));
  std::size_t taken = 0;
  for (std::size_t column = 0; column < grid.columns.size(); ++column) {
    std::size_t width = columns_in(grid.columns[column].heading);
    for (const auto& row : grid.rows) width = std::max(width, columns_in(row[column]));
    if (column != names) taken += width + 2;
  }
  const std::size_t room = kPageColumns - std::min(taken, kPageColumns - kNarrowestName);
  for (auto& row : grid.rows) row[names] = abbreviated(row[names], room);
  return grid;
}

std::string share_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return grouped(static_cast<double>(count)) + " " + (count == 1 ? one : many);
}

std::vector<const ProfileRow*> rows_of(const v1::Profile& profile) {
  std::vector<const ProfileRow*> rows;
  for (const ProfileRow& row : profile.functions()) rows.push_back(&row);
  if (profile.has_rest()) rows.push_back(&profile.rest());
  rows.push_back(&profile.total());
  return rows;
}

class ProfileView {
 public:
  explicit ProfileView(const v1::Profile& profile)
      : profile_(profile),
        is_exact_(profile.source() == v1::SIMULATED),
        is_pair_(profile.sides_size() == 2) {}

  Document document() && {
    for (int side = 0; side < profile_.sides_size(); ++side) add_heading(side);
    document_.insert(document_.end(), {"", is_pair_ ? difference_grid() : cost_grid()});
    if (Grid details = detail_grid(); details.columns.size() > 1 && !details.rows.empty())
      document_.insert(document_.end(), {"", std::move(details)});
    add_merged();
    for (int side = 0; side < profile_.sides_size(); ++side) add_loop(side);
    add_legend();
    return std::move(document_);
  }

 private:
  std::string label(int side) const { return side == 0 ? "base" : "new"; }
  std::string heading() const { return profile_.unit() == "ns" ? "CPU time" : profile_.metric(); }
  std::string amount(double value) const {
    return is_exact_ ? grouped(value) : quantity(value, profile_.unit());
  }
  std::string marked(double value) const {
    const char* exact_sign = profile_.tool() == kTranslator ? "†" : "‡";
    return (is_exact_ ? exact_sign : "~") + amount(value);
  }
  std::string value_cell(const FunctionCost& cost) const {
    return cost.has_value() ? marked(cost.value()) : "-";
  }

  void add_heading(int index) {
    const v1::Profile::Side& side = profile_.sides(index);
    std::string line = (is_pair_ ? label(index) + ": " : "") + shortened(side.name(), 90);
    if (!is_exact_) {
      line += fmt::format(" ({} in {}, {} lost)",
                          counted(profile_.total().costs(index).samples(), "sample", "samples"),
                          counted(side.executions(), "execution", "executions"),
                          grouped(static_cast<double>(side.lost_samples())));
    }
    document_.emplace_back(line);
    if (index + 1 < profile_.sides_size()) return;
    document_.emplace_back(fmt::format("Each function's own {} per execution{}", heading(),
                                       is_pair_ ? ", largest difference first" : ""));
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

  Grid cost_grid() const {
    Grid grid{{{"function"}, {"module"}}};
    for (const std::string& name :
         std::vector<std::string>{heading(), "error", "share", "instances", "code bytes"})
      grid.columns.push_back({name, Column::kRight});
    for (const ProfileRow* row : rows_of(profile_)) {
      const FunctionCost& cost = row->costs(0);
      grid.rows.push_back({row->name(), module_cell(*row), value_cell(cost),
                           cost.has_error() ? "±" + amount(cost.error()) : "",
                           cost.has_share() ? share_text(cost.share()) : "",
                           cost.instances() > 1 ? std::to_string(cost.instances()) : "",
                           size_cell(cost)});
    }
    return fitted(std::move(grid));
  }

  Grid difference_grid() const {
    Grid grid{{{"function"}, {"module"}}};
    for (const char* name : {"base", "new", "difference", "error", ""})
      grid.columns.push_back({name, Column::kRight});
    for (const ProfileRow* row : rows_of(profile_)) {
      const double change = row->difference();
      const char* sign = change > 0 ? "+" : change < 0 ? "-" : "";
      const bool has_error = row->has_difference_error();
      grid.rows.push_back(
          {row->name(), module_cell(*row), value_cell(row->costs(0)), value_cell(row->costs(1)),
           row->has_difference() ? sign + amount(std::abs(change)) : "-",
           has_error ? "±" + amount(row->difference_error()) : "",
           has_error && std::abs(change) <= row->difference_error() ? "noise" : ""});
    }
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
          is_pair_ && has_instances ? std::to_string(cost.instances()) : "",
          is_pair_ ? size_cell(cost) : "", count(cost.stack_loads()), count(cost.stack_stores())};
    };
    for (const ProfileRow& row : profile_.functions()) {
      const FunctionCost& last = *row.costs().rbegin();
      const bool has_instances = std::max(row.costs(0).instances(), last.instances()) > 1;
      const std::vector<std::string> base = cells_of(row.costs(0), has_instances);
      std::vector<std::string> cells = cells_of(last, has_instances);
      if (is_pair_ ? cells == base && !has_instances : !last.has_stack_loads()) continue;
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
    for (const ProfileRow& row : profile_.functions()) {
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

  static std::string mix_text(const v1::Profile::Loop::Mix& mix) {
    std::string vectors = fmt::format("{} vector", mix.vector_instructions());
    if (mix.has_vector_bits()) vectors += fmt::format(" (up to {} bits)", mix.vector_bits());
    return fmt::format(
        "{}: {}, {}, {}, {}, {}", counted(mix.instructions(), "instruction", "instructions"),
        vectors, counted(mix.stack_loads(), "stack load", "stack loads"),
        counted(mix.stack_stores(), "stack store", "stack stores"),
        counted(mix.branches(), "branch", "branches"), counted(mix.calls(), "call", "calls"));
  }

  void add_loop(int index) {
    const v1::Profile::Side& side = profile_.sides(index);
    const std::string of = is_pair_ ? " of " + label(index) : "";
    if (side.has_no_loop())
      document_.insert(document_.end(), {"", fmt::format("No loop{}: {}", of, side.no_loop())});
    if (!side.has_loop()) return;
    const v1::Profile::Loop& loop = side.loop();
    Grid grid{{{"address"}, {heading(), Column::kRight}, {"instruction"}}};
    for (const v1::Profile::Loop::Line& line : loop.lines()) {
      grid.rows.push_back({fmt::format("{:x}", line.address()),
                           line.has_value() ? marked(line.value()) : "-", line.text()});
    }
    document_.insert(document_.end(), {"",
                                       fmt::format("Hottest loop{}, in {}: {}, {} of the total", of,
                                                   abbreviated(loop.function(), 70),
                                                   marked(loop.value()), share_text(loop.share())),
                                       mix_text(loop.mix()), fitted(std::move(grid), 2)});
    if (static_cast<std::uint32_t>(loop.lines_size()) < loop.mix().instructions())
      document_.emplace_back(fmt::format(
          "Only the loop's costliest {} consecutive instructions are shown.", loop.lines_size()));
  }

  void add_legend() {
    if (is_exact_) {
      v1::Metric metric;
      metric.set_source(v1::SIMULATED);
      if (profile_.has_tool()) metric.set_tool(profile_.tool());
      metric.set_median(0);
      MetricCells cells;
      cells.cell(profile_.metric(), metric);
      return cells.add_notes(document_);
    }
    document_.insert(
        document_.end(),
        {"", fmt::format("~ estimated from samples of {}; errors at 95%; - no samples{}",
                         profile_.unit() == "ns" ? "the CPU clock" : profile_.metric(),
                         is_pair_ ? "; noise: within the error" : "")});
    if (profile_.scope() == v1::USER) {
      document_.emplace_back(
          "User space only; include the kernel with: sysctl kernel.perf_event_paranoid=1");
    }
  }

  const v1::Profile& profile_;
  bool is_exact_, is_pair_;
  Document document_;
};

}  // namespace

Document describe(const v1::Profile& profile) { return ProfileView(profile).document(); }

Grid records(const v1::Profile& profile) {
  Grid grid;
  for (const char* name :
       {"function", "side", "modules", "merged", "metric", "unit", "source", "scope"})
    grid.columns.push_back({name});
  for (const char* name : {"value", "error", "share", "samples", "instances", "code_bytes",
                           "stack_loads", "stack_stores", "difference", "difference_error"})
    grid.columns.push_back({name, Column::kRight});
  const auto number = [](bool has, auto value) { return has ? fmt::to_string(value) : ""; };
  for (const ProfileRow* row : rows_of(profile)) {
    for (int side = 0; side < row->costs_size(); ++side) {
      const FunctionCost& cost = row->costs(side);
      grid.rows.push_back(
          {row->name(), profile.sides(side).name(),
           fmt::format("{}", fmt::join(cost.modules(), "; ")),
           fmt::format("{}", fmt::join(cost.merged(), "; ")), profile.metric(), profile.unit(),
           v1::Source_Name(profile.source()), v1::Scope_Name(profile.scope()),
           number(cost.has_value(), cost.value()), number(cost.has_error(), cost.error()),
           number(cost.has_share(), cost.share()), number(cost.has_samples(), cost.samples()),
           number(cost.has_instances(), cost.instances()),
           number(cost.has_code_bytes(), cost.code_bytes()),
           number(cost.has_stack_loads(), cost.stack_loads()),
           number(cost.has_stack_stores(), cost.stack_stores()),
           number(side > 0 && row->has_difference(), row->difference()),
           number(side > 0 && row->has_difference_error(), row->difference_error())});
    }
  }
  return grid;
}

}  // namespace counters::views
