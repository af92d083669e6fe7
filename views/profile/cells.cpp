#include "views/profile/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "proto/metrics.hpp"
#include "views/document/numbers.hpp"

namespace counters::views {
namespace {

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

}  // namespace

std::string abbreviated(std::string name, std::size_t room) {
  if (name.size() > room) drop_template_parameters(name);
  drop_outer_namespaces(name, room);
  if (name.size() <= room || !name.ends_with('>')) return shortened(name, room);
  std::size_t kept = room - 3;
  while ((name[kept] & 0xc0) == 0x80) --kept;
  return name.substr(0, kept) + "...";
}

Grid fitted(Grid grid, std::size_t names) {
  std::size_t taken = 0;
  for (std::size_t column = 0; column < grid.columns.size(); ++column) {
    std::size_t width = 0;
    for (const auto& row : grid.rows) width = std::max(width, columns_in(row[column]));
    if (column == names || (width == 0 && column > 0)) continue;
    taken += std::max(width, columns_in(grid.columns[column].heading)) + 2;
  }
  const std::size_t room = kPageColumns - std::min(taken, kPageColumns - kNarrowestName);
  for (auto& row : grid.rows) row[names] = abbreviated(row[names], room);
  return without_empty_columns(std::move(grid));
}

std::string share_text(double share) { return fmt::format("{:.1f}%", 100 * share); }

std::string counted(std::uint64_t count, const char* one, const char* many) {
  return grouped(static_cast<double>(count)) + " " + (count == 1 ? one : many);
}

std::string ProfileCells::amount(double value) const {
  if (is_exact) return grouped(value);
  return (value < 0 ? "-" : "") + quantity(std::abs(value), profile.unit());
}

std::string ProfileCells::marked(double value) const {
  const char* exact_sign = profile.tool() == kTranslator ? "†" : "‡";
  return (is_exact ? exact_sign : "~") + amount(value);
}

std::string ProfileCells::signed_amount(double change) const {
  return (change > 0 ? "+" : "") + amount(change);
}

void ProfileCells::add_columns(Grid& grid) const {
  using Names = std::vector<std::string>;
  for (const std::string& name : is_pair ? Names{"base", "new", "difference", "error", ""}
                                         : Names{heading(), "error", "share"}) {
    grid.columns.push_back({name, Column::kRight});
  }
}

void ProfileCells::add_cells(const ProfileRow& row, std::vector<std::string>& cells) const {
  // The total, and what has no samples, is measured by the clock.
  const bool is_total = &row == &profile.total();
  for (const v1::Profile::Cost& cost : row.costs()) {
    const bool is_measured = !is_exact && (cost.samples() == 0 || is_total);
    cells.push_back(!cost.has_value() ? "-"
                    : is_measured     ? amount(cost.value())
                                      : marked(cost.value()));
  }
  if (!is_pair) {
    const v1::Profile::Cost& cost = row.costs(0);
    cells.push_back(cost.has_error() ? "±" + amount(cost.error()) : "");
    cells.push_back(
        cost.has_share() && !(is_total && profile.has_overlap()) ? share_text(cost.share()) : "");
    return;
  }
  const bool has_error = row.has_difference_error();
  cells.push_back(row.has_difference() ? signed_amount(row.difference()) : "-");
  cells.push_back(has_error ? "±" + amount(row.difference_error()) : "");
  cells.emplace_back(has_error && std::abs(row.difference()) <= row.difference_error() ? "noise"
                                                                                       : "");
}

}  // namespace counters::views
