#include "analysis/compare/conclusion.hpp"

#include <cmath>
#include <map>
#include <optional>

#include "analysis/compare/verdict.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

class GeometricMean {
 public:
  void add(double value) {
    logarithms_ += std::log(value);
    ++count_;
  }
  /// Empty without a value, or with one of 0.
  std::optional<double> value() const {
    if (count_ == 0 || !std::isfinite(logarithms_)) return std::nullopt;
    return std::exp(logarithms_ / count_);
  }

 private:
  double logarithms_ = 0, count_ = 0;
};

struct Tally {
  Comparison::Total total;
  GeometricMean base, changed, ratio;
};

bool is_in_means(const Comparison::Row& row) {
  return row.has_ratio() && !row.region() && !row.optimised_away();
}

void count_row(const Comparison::Row& row, Tally& tally) {
  Comparison::Total& total = tally.total;
  total.set_side(row.side());
  total.set_metric(row.metric());
  if (row.verdict() == v1::BETTER) total.set_better(total.better() + 1);
  if (row.verdict() == v1::WORSE) total.set_worse(total.worse() + 1);
  if (row.verdict() == v1::SAME) total.set_same(total.same() + 1);
  if (row.verdict() == v1::INCONCLUSIVE) total.set_inconclusive(total.inconclusive() + 1);
  if (row.verdict() == v1::INCOMPARABLE) total.set_incomparable(total.incomparable() + 1);
  if (!is_in_means(row)) return;
  total.set_in_means(total.in_means() + 1);
  tally.base.add(row.base());
  tally.changed.add(row.new_());
  tally.ratio.add(row.ratio());
}

void add_totals(Comparison& comparison) {
  std::map<std::pair<std::uint32_t, std::string>, Tally> tallies;
  GeometricMean deciding;
  for (const Comparison::Row& row : comparison.rows()) {
    if (!row.region()) count_row(row, tallies[{row.side(), row.metric()}]);
    if (row.decides() && is_in_means(row)) deciding.add(row.ratio());
  }
  if (const auto mean = deciding.value()) comparison.set_geomean(*mean);
  for (const auto& [key, tally] : tallies) {
    Comparison::Total& total = *comparison.add_totals() = tally.total;
    if (const auto mean = tally.base.value()) total.set_base(*mean);
    if (const auto mean = tally.changed.value()) total.set_new_(*mean);
    if (const auto mean = tally.ratio.value()) total.set_ratio(*mean);
  }
}

v1::Verdict overall_verdict(const Comparison& comparison, Pairing pairing) {
  std::vector<v1::Verdict> verdicts;
  for (const Comparison::Row& row : comparison.rows()) {
    if (row.decides() && !row.optimised_away()) verdicts.push_back(row.verdict());
  }
  if (verdicts.empty()) return v1::INCOMPARABLE;
  if (pairing == Pairing::kSeparate) {
    // Times that did not change are INCONCLUSIVE here, so that must not outrank a gain.
    return gravest(verdicts, {v1::WORSE, v1::INCOMPARABLE, v1::BETTER, v1::INCONCLUSIVE, v1::SAME});
  }
  if (std::ranges::any_of(comparison.unmatched(), &Comparison::Unmatched::blocks_gate))
    verdicts.push_back(v1::INCOMPARABLE);
  return gravest(verdicts, {v1::WORSE, v1::INCOMPARABLE, v1::INCONCLUSIVE, v1::BETTER, v1::SAME});
}

void add_gate(double limit, Comparison& comparison) {
  std::vector<Comparison::Gate> gates;
  if (std::ranges::any_of(comparison.unmatched(), &Comparison::Unmatched::blocks_gate))
    gates.push_back(Comparison::UNDECIDED);
  for (Comparison::Row& row : *comparison.mutable_rows()) {
    if (row.decides()) row.set_gate(gates.emplace_back(gate_of(row, limit)));
  }
  comparison.set_fail_above(limit);
  comparison.set_gate(gravest_gate(gates));
}

}  // namespace

void conclude(const v1::CompareSpec& spec, Pairing pairing, Comparison& comparison) {
  add_totals(comparison);
  comparison.set_verdict(overall_verdict(comparison, pairing));
  if (spec.has_fail_above()) add_gate(spec.fail_above(), comparison);
}

}  // namespace counters::analysis
