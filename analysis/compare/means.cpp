#include "analysis/compare/means.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "analysis/evidence/tail.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using Means = v1::Comparison::Means;

constexpr double kMeanAlpha = 0.01;

double standard_error(std::span<const double> values) {
  const double centre = mean(values);
  const auto count = static_cast<double>(values.size());
  double squares = 0;
  for (const double value : values) squares += (value - centre) * (value - centre);
  return std::sqrt(squares / (count - 1) / count);
}

/// As a share of the mean. A burst of load slows neighbouring samples together, which only the
/// means of whole stretches show.
double relative_error(std::span<const double> values) {
  constexpr std::size_t kStretches = 10;
  double error = standard_error(values);
  if (values.size() >= 2 * kStretches) {
    std::array<double, kStretches> means{};
    for (std::size_t index = 0; index < kStretches; ++index) {
      const std::size_t first = values.size() * index / kStretches;
      means[index] = mean(values.subspan(first, values.size() * (index + 1) / kStretches - first));
    }
    error = std::max(error, standard_error(means));
  }
  return error / mean(values);
}

/// A betting test of whether the new side exceeds `ratio` times the baseline (direction 1) or
/// falls short of it (-1). Unlike the test of the typical execution, each bet grows with the
/// difference up to many times the baseline, so that a rare large difference outweighs many small
/// ones. Among equal programs a difference is as likely as its opposite, so the bets are fair.
bool is_shown(const std::vector<Pair>& pairs, double scale, double ratio, double direction,
              double alpha) {
  constexpr std::array kSlopes{1 / 16.0, 1 / 4.0, 1 / 2.0, 1.0, 2.0, 4.0, 16.0};
  constexpr double kStake = 0.95;
  double wealth = 0;
  for (const double slope : kSlopes) {
    double logarithm = 0;
    for (const Pair& pair : pairs) {
      const double excess = direction * (pair.changed - ratio * pair.base) / scale;
      logarithm += std::log1p(kStake * std::tanh(slope * excess));
    }
    wealth += std::exp(logarithm) / kSlopes.size();
  }
  return wealth >= 2 / alpha;
}

/// The ratio nearest to `bound`, from 1 on, that the betting test still shows to be passed.
double shown_bound(const std::vector<Pair>& pairs, double scale, double bound, double alpha) {
  constexpr int kHalvings = 12;
  const double direction = bound > 1 ? 1 : -1;
  if (is_shown(pairs, scale, bound, direction, alpha)) return bound;
  double shown = 1;
  if (!is_shown(pairs, scale, shown, direction, alpha)) return shown;
  for (int halving = 0; halving < kHalvings; ++halving) {
    const double middle = (shown + bound) / 2;
    (is_shown(pairs, scale, middle, direction, alpha) ? shown : bound) = middle;
  }
  return shown;
}

/// False if the means cannot be compared, or only as zero against something.
bool set_means(double base, double changed, v1::Comparison::Row& row) {
  if (base < 0 || changed < 0) return false;
  Means& means = *row.mutable_means();
  means.set_base(base);
  means.set_new_(changed);
  if (std::isnormal(changed / base)) means.set_ratio(changed / base);
  return means.has_ratio();
}

void add_tail(const std::vector<double>& ratios, v1::Comparison::Row& row) {
  if (row.higher_is_better() || ratios.empty()) return;
  const double typical = row.has_ratio() ? row.ratio() : 1;
  const bool is_notable =
      row.means().decide() || std::abs(row.means().ratio() / typical - 1) >= kMeanWorthShowing;
  if (!is_notable || row.means().ratio() <= std::min(typical, 1.0)) return;
  if (const auto tail = find_tail(ratios, std::min(typical, 1.0), 1)) {
    *row.mutable_means()->mutable_tail() = *tail;
  }
}

void decide_by_means(v1::Verdict verdict, v1::Comparison::Row& row) {
  row.set_verdict(verdict);
  row.clear_reason();
  row.mutable_means()->set_decide(true);
}

void revise_verdict(double margin, v1::Comparison::Row& row) {
  const bool has_too_few = row.verdict() == v1::INCONCLUSIVE && row.has_ratio() && !row.has_low();
  if (!row.has_means() || row.verdict() == v1::WORSE || has_too_few) return;
  const Means& means = row.means();
  const Interval worsening = worsening_of_means(row);
  const bool passes_margin = !means.has_ratio() || std::abs(means.ratio() - 1) > row.margin();
  const bool has_improved =
      means.new_() != means.base() && (means.new_() > means.base()) == row.higher_is_better();
  const bool is_typical_no_worse =
      row.has_low() && row.has_high() &&
      (row.higher_is_better() ? 1 - row.low() : row.high() - 1) <= margin;
  if (worsening.low > 0 && passes_margin) return decide_by_means(v1::WORSE, row);
  if (row.verdict() == v1::BETTER && has_improved && worsening.high <= margin) return;
  if (worsening.high < 0 && passes_margin && is_typical_no_worse) {
    return decide_by_means(v1::BETTER, row);
  }
  if (row.verdict() == v1::INCONCLUSIVE) return;
  if (row.verdict() == v1::SAME && -worsening.low <= margin && worsening.high <= margin) return;
  row.set_reason(
      fmt::format("the typical execution is {}, but the samples do not show that of "
                  "the mean",
                  row.verdict() == v1::SAME ? "the same" : "better"));
  row.set_verdict(v1::INCONCLUSIVE);
}

}  // namespace

std::vector<std::pair<std::uint32_t, double>> values_for_mean(const v1::Case& of,
                                                              const std::string& metric) {
  std::vector<std::pair<std::uint32_t, double>> values;
  for (const v1::Sample& sample : of.samples()) {
    const auto value = sample.values().find(metric);
    if (value == sample.values().end()) continue;
    const bool lost_time = sample.has_set_aside() && metric == kWallTime;
    const double lost_share = lost_time ? sample.evidence().off_cpu_share() : 0;
    values.emplace_back(sample.round(), value->second * (1 - std::clamp(lost_share, 0.0, 1.0)));
  }
  return values;
}

double missed_share(std::size_t executions) {
  return 1 - std::pow(kMeanAlpha, 1 / static_cast<double>(executions));
}

void judge_paired_means(const std::vector<Pair>& pairs, double alpha, double margin,
                        v1::Comparison::Row& row) {
  std::vector<double> base, changed, ratios;
  for (const Pair& pair : pairs) {
    base.push_back(pair.base);
    changed.push_back(pair.changed);
    if (pair.base > 0) ratios.push_back(pair.changed / pair.base);
  }
  const bool has_ratio = set_means(mean(base), mean(changed), row);
  if (!row.has_means()) return;
  Means& means = *row.mutable_means();
  means.set_missed_share(missed_share(pairs.size()));
  // It treats both sides alike, or it would tilt the bets.
  const double scale = (means.base() + means.new_()) / 2;
  if (has_ratio && pairs.size() > 1) {
    std::vector<double> residuals;
    residuals.reserve(pairs.size());
    for (const Pair& pair : pairs) residuals.push_back(pair.changed - means.ratio() * pair.base);
    const double reach = student_bound(kMeanAlpha, static_cast<double>(pairs.size() - 1)) *
                         standard_error(residuals) / means.base();
    const double low = std::max(means.ratio() - reach, 0.0);
    const double high = means.ratio() + reach;
    // Student's interval does not survive repeated looks, so it alone raises no alarm.
    means.set_low(low > 1 ? shown_bound(pairs, scale, low, alpha) : low);
    means.set_high(high < 1 ? shown_bound(pairs, scale, high, alpha) : high);
  } else if (!has_ratio && scale > 0 && row.verdict() != v1::WORSE &&
             is_shown(pairs, scale, 1, row.higher_is_better() ? -1 : 1, alpha)) {
    decide_by_means(v1::WORSE, row);
  }
  revise_verdict(margin, row);
  add_tail(ratios, row);
}

void judge_separate_means(const SeparateMeans& sides, double margin, v1::Comparison::Row& row) {
  if (set_means(mean(sides.base), mean(sides.changed), row)) {
    const auto freedom = static_cast<double>(sides.base.size() + sides.changed.size() - 2);
    const double reach = std::exp(
        sides.reach(student_bound(std::min(sides.alpha, kMeanAlpha), freedom) *
                    std::hypot(relative_error(sides.base), relative_error(sides.changed))));
    if (std::isfinite(row.means().ratio() * reach)) {
      row.mutable_means()->set_low(row.means().ratio() / reach);
      row.mutable_means()->set_high(row.means().ratio() * reach);
    }
  }
  revise_verdict(margin, row);
  if (!row.means().has_ratio() || row.base() <= 0) return;
  std::vector<double> ratios = sides.changed;
  for (double& value : ratios) value /= row.base();
  add_tail(ratios, row);
}

Interval worsening_of_means(const v1::Comparison::Row& row) {
  const Means& means = row.means();
  if (means.has_low() && means.has_high()) {
    return row.higher_is_better() ? Interval{1 - means.high(), 1 - means.low()}
                                  : Interval{means.low() - 1, means.high() - 1};
  }
  if (means.has_ratio()) return {-HUGE_VAL, HUGE_VAL};
  if (means.base() == means.new_()) return {0, 0};
  // Against zero, any change is beyond every limit.
  if ((means.new_() > means.base()) == row.higher_is_better()) return {-HUGE_VAL, 0};
  return {row.verdict() == v1::WORSE ? HUGE_VAL : 0, HUGE_VAL};
}

}  // namespace counters::analysis
