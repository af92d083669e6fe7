#include "analysis/compare/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/compare/means.hpp"
#include "analysis/compare/rows.hpp"
#include "analysis/statistics/sequential.hpp"

namespace counters::analysis {
namespace {

/// Stands for the logarithm of something over zero. No ratio of counts comes near half of it.
constexpr double kAgainstZero = 200;

double log_ratio(const Pair& pair) {
  if (pair.base == pair.changed) return 0;
  if (pair.base <= 0) return kAgainstZero;
  return pair.changed <= 0 ? -kAgainstZero : std::log(pair.changed / pair.base);
}

bool is_ratio(double logarithm) { return std::abs(logarithm) < kAgainstZero / 8; }

double median_of(const std::vector<Pair>& pairs, double Pair::*side) {
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(), side);
  return median(std::move(values));
}

double with_floor(double share, const v1::Comparison::Row& row) {
  return row.base() > 0 ? std::max(share, row.floor() / row.base()) : share;
}

void explain_inconclusive(const Interval& interval, const Rule& rule, v1::Comparison::Row& row) {
  if (!std::isfinite(interval.low)) {
    return row.set_reason(fmt::format("{} pairs are too few; a verdict needs at least {}",
                                      row.pairs(), SequentialTest::fewest(rule.alpha)));
  }
  if (is_under_floor(row, rule.margin)) {
    return row.set_reason("two copies of one program can differ by as much; give it more work");
  }
  row.set_reason(row.has_resolution()
                     ? fmt::format("these pairs could show a change of {:.1f}% or more",
                                   std::ceil(1000 * row.resolution()) / 10)
                     : "too many values are 0 on one side of a pair only");
}

bool is_within(const v1::Comparison::Row& row, double share) {
  return row.has_low() && row.has_high() && 1 - row.low() <= share && row.high() - 1 <= share;
}

v1::Comparison::Gate gate_of_interval(const Interval& worsening, double limit,
                                      const v1::Comparison::Row& row) {
  if (worsening.low > with_floor(limit, row)) return v1::Comparison::EXCEEDED;
  return worsening.high <= limit ? v1::Comparison::PASSED : v1::Comparison::UNDECIDED;
}

v1::Comparison::Gate gate_of_typical(const v1::Comparison::Row& row, double limit) {
  using v1::Comparison;
  if (!row.has_low() || !row.has_high()) {
    // Against zero, any change is beyond every limit.
    if (row.verdict() == v1::BETTER || row.verdict() == v1::SAME) return Comparison::PASSED;
    if (row.verdict() == v1::WORSE && !row.has_ratio()) return Comparison::EXCEEDED;
    if (row.verdict() != v1::WORSE) return Comparison::UNDECIDED;
  }
  const double low = row.has_low() ? row.low() : 0;
  const double high = row.has_high() ? row.high() : INFINITY;
  return gate_of_interval(
      row.higher_is_better() ? Interval{1 - high, 1 - low} : Interval{low - 1, high - 1}, limit,
      row);
}

}  // namespace

void judge_pairs(const std::vector<Pair>& pairs, const Rule& rule, v1::Comparison::Row& row,
                 const std::vector<Pair>& all_pairs) {
  std::vector<double> differences(pairs.size());
  std::ranges::transform(pairs, differences.begin(), log_ratio);
  const SequentialTest test(std::move(differences));
  const double estimate = test.estimate();
  const Interval interval = test.interval(rule.alpha);

  row.set_pairs(static_cast<std::uint32_t>(pairs.size()));
  row.set_base(median_of(pairs, &Pair::base));
  row.set_new_(median_of(pairs, &Pair::changed));
  row.set_p(test.p());
  row.set_higher_is_better(rule.higher_is_better);
  if (rule.floor > 0) row.set_floor(rule.floor);
  row.set_margin(with_floor(rule.margin, row));
  if ((row.base() > 0) == (row.new_() > 0) && is_ratio(estimate)) {
    row.set_ratio(std::exp(estimate));
    if (is_ratio(interval.low)) row.set_low(std::exp(interval.low));
    if (is_ratio(interval.high)) row.set_high(std::exp(interval.high));
  }
  if (row.has_low() && row.has_high()) {
    const double reach = std::max(interval.high - estimate, estimate - interval.low);
    row.set_resolution(std::max(std::expm1(reach), row.margin()));
  }

  const bool passes_margin = row.has_ratio() ? std::abs(row.ratio() - 1) > row.margin()
                                             : std::abs(row.new_() - row.base()) > rule.floor;
  if ((interval.low > 0 || interval.high < 0) && passes_margin) {
    row.set_verdict((interval.low > 0) == rule.higher_is_better ? v1::BETTER : v1::WORSE);
  } else if (is_within(row, rule.margin)) {
    row.set_verdict(v1::SAME);
  } else {
    row.set_verdict(v1::INCONCLUSIVE);
    explain_inconclusive(interval, rule, row);
  }
  judge_paired_means(all_pairs.empty() ? pairs : all_pairs, rule.alpha, rule.margin, row);
}

bool is_typical_decided(const v1::Comparison::Row& row, double margin) {
  const bool excludes_one = row.low() > 1 || (row.has_high() && row.high() < 1);
  return row.verdict() != v1::INCONCLUSIVE || is_within(row, margin) ||
         is_under_floor(row, margin) || (excludes_one && std::abs(row.ratio() - 1) > row.margin());
}

bool is_under_floor(const v1::Comparison::Row& row, double limit) {
  return is_within(row, with_floor(limit, row)) &&
         (row.low() - 1 > limit || 1 - row.high() > limit);
}

v1::Comparison::Gate gravest_gate(const std::vector<v1::Comparison::Gate>& gates) {
  if (gates.empty()) return v1::Comparison::UNDECIDED;
  return gravest(gates,
                 {v1::Comparison::EXCEEDED, v1::Comparison::UNDECIDED, v1::Comparison::PASSED});
}

v1::Comparison::Gate gate_of(const v1::Comparison::Row& row, double limit) {
  const v1::Comparison::Gate typical = gate_of_typical(row, limit);
  if (!row.has_means()) return typical;
  return gravest_gate({typical, gate_of_interval(worsening_of_means(row), limit, row)});
}

}  // namespace counters::analysis
