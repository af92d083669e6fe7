#include "change_cells.hpp"

#include <fmt/format.h>

#include <cmath>

#include "formats/numbers.hpp"
#include "proto/runs.hpp"

namespace counters::formats {

std::string percent_change(double ratio) {
  const double percent = 100 * (ratio - 1);
  if (percent == 0) return "0%";
  return fmt::format("{:+.{}f}%", percent,
                     std::abs(percent) < 1     ? 2
                     : std::abs(percent) < 100 ? 1
                                               : 0);
}

std::string change_interval(const ComparisonRow& row) {
  if (!row.has_low() || !row.has_high()) return "";
  return percent_change(row.low()) + " to " + percent_change(row.high());
}

std::string verdict_word(const ComparisonRow& row) {
  const bool is_worse = row.verdict() == v1::WORSE;
  if (row.verdict() == v1::SAME) return "same";
  if (row.verdict() == v1::INCONCLUSIVE) return "inconclusive";
  if (row.verdict() == v1::INCOMPARABLE) return "incomparable";
  if (row.unit() == "ns") return is_worse ? "slower" : "faster";
  if (row.higher_is_better()) return is_worse ? "lower" : "higher";
  return is_worse ? "more" : "less";
}

std::string applied_limit(const ComparisonRow& row, double share) {
  if (row.floor() <= share * row.base()) return fmt::format("{:g}%", 100 * share);
  return quantity(row.floor(), row.unit()) + " (the least that counts for a command)";
}

Column interval_column(const v1::Comparison& comparison) {
  return {fmt::format("{:g}% interval", 100 * comparison.confidence()), Column::kRight};
}

std::string gate_limit(const v1::Comparison& comparison) {
  std::string share = fmt::format("{:g}%", 100 * comparison.fail_above());
  for (const ComparisonRow& row : comparison.rows()) {
    const std::string applied = applied_limit(row, comparison.fail_above());
    if (row.decides() && applied != share) return fmt::format("both {} and {}", share, applied);
  }
  return share;
}

std::string gate_line(const v1::Comparison& comparison, const std::string& limit) {
  const char* answer = "could be neither shown nor ruled out";
  if (comparison.gate() == v1::Comparison::PASSED) answer = "is ruled out";
  if (comparison.gate() == v1::Comparison::EXCEEDED) answer = "is shown";
  return fmt::format("Worse by more than {} {}.", limit, answer);
}

}  // namespace counters::formats
