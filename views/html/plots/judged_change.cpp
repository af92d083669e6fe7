#include "views/html/plots/judged_change.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "views/document/numbers.hpp"

namespace counters::report {
namespace {

std::optional<double> if_present(bool is_present, double value) {
  return is_present ? std::optional(value) : std::nullopt;
}

}  // namespace

JudgedChange judged_change(const v1::Comparison::Row& row) {
  if (const v1::Comparison::Means& means = row.means(); means.decide()) {
    return {means.base(), means.new_(), if_present(means.has_ratio(), means.ratio()),
            if_present(means.has_low(), means.low()), if_present(means.has_high(), means.high())};
  }
  return {if_present(row.has_base(), row.base()), if_present(row.has_new_(), row.new_()),
          if_present(row.has_ratio(), row.ratio()), if_present(row.has_low(), row.low()),
          if_present(row.has_high(), row.high())};
}

double change_size(const v1::Comparison::Row* row) {
  if (row->optimised_away()) return 0;
  const double ratio = judged_change(*row).ratio.value_or(0);
  if (ratio > 0) return std::abs(std::log(ratio));
  return row->verdict() == v1::WORSE || row->verdict() == v1::BETTER ? INFINITY : 0;
}

std::string slow_tail_text(const v1::Comparison::Row& row) {
  if (!row.means().decide() || !row.means().has_tail() || row.verdict() != v1::WORSE) return "";
  const double percent = 100 * row.means().tail().share();
  return fmt::format("{:.{}g}% of its executions cost {} times as much", percent,
                     percent < 99.5 ? 2 : 3, views::significant(row.means().tail().factor()));
}

ComparedRows deciding_rows(const v1::Comparison& comparison) {
  ComparedRows rows;
  for (const v1::Comparison::Row& row : comparison.rows()) {
    if (row.decides()) rows.push_back(&row);
  }
  return rows;
}

ComparedRows most_changed_sides(ComparedRows rows, std::size_t most) {
  std::ranges::stable_sort(rows, std::greater(), [](const v1::Comparison::Row* row) {
    return std::pair(row->verdict() == v1::WORSE, change_size(row));
  });
  ComparedRows chosen;
  std::set<std::uint32_t> sides;
  for (const v1::Comparison::Row* row : rows) {
    if (chosen.size() < most && sides.insert(row->side()).second) chosen.push_back(row);
  }
  std::ranges::sort(chosen, {}, &v1::Comparison::Row::side);
  return chosen;
}

}  // namespace counters::report
