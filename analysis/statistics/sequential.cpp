#include "analysis/statistics/sequential.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace counters::analysis {
namespace {

/// The test is a betting confidence sequence, mixed over these stakes. A stake is the fraction of
/// the wealth that is bet on each difference; small stakes are the ones that detect small changes.
constexpr std::array kStakes{0.06, 0.12, 0.25, 0.5, 0.75, 0.98};
/// Scores are clipped to [-1, 1], which they reach at this many robust deviations from the centre.
constexpr double kClipDeviations = 1.2;
constexpr double kPrecision = 1e-9;

/// Bisects for the point between `low` and `high` at which `holds`, true at `low`, turns false.
template <typename Predicate>
double turning_point(double low, double high, const Predicate& holds) {
  while (high - low > kPrecision / 8) {
    const double middle = (low + high) / 2;
    (holds(middle) ? low : high) = middle;
  }
  // Round, so that a tie at 0 gives exactly 0.
  return std::round(high / kPrecision) * kPrecision + 0.0;
}

}  // namespace

SequentialTest::SequentialTest(std::vector<double> differences)
    : differences_(std::move(differences)) {
  double scale = 0;
  for (std::size_t index = 0, next_update = 4; index < differences_.size(); ++index) {
    if (index == next_update) {
      scale = kClipDeviations * robust_deviation({differences_.begin(),
                                                  differences_.begin() + std::ptrdiff_t(index)});
      next_update += 1 + index / 4;
    }
    scales_.push_back(scale);
  }
}

// The scaled and clipped distance of one difference from `centre`. As it is bounded and odd about
// the centre, it averages 0 at the true centre whatever the shape of the symmetric noise.
double SequentialTest::score(std::size_t index, double centre) const {
  const double distance = differences_[index] - centre;
  return distance == 0 ? 0 : distance / std::max(std::abs(distance), scales_[index]);
}

// The test martingale, averaged over kStakes: the wealth that results from starting with 1 and
// betting, pair by pair, that the differences lie above (`direction` 1) or below (-1) `centre`. At
// the true centre the bets are fair, so by Ville's inequality the probability that the wealth ever
// reaches 1/alpha is at most alpha.
double SequentialTest::wealth(double centre, double direction) const {
  constexpr double kRescaleAt = 1e100;
  std::array<double, kStakes.size()> purses{};
  std::array<int, kStakes.size()> exponents{};
  purses.fill(1);
  for (std::size_t index = 0; index < differences_.size(); ++index) {
    const double outcome = direction * score(index, centre);
    for (std::size_t gambler = 0; gambler < kStakes.size(); ++gambler) {
      double& purse = purses[gambler];
      purse *= 1 + kStakes[gambler] * outcome;
      if (purse < kRescaleAt && purse > 1 / kRescaleAt) continue;
      int exponent = 0;
      purse = std::frexp(purse, &exponent);
      exponents[gambler] += exponent;
    }
  }
  double total = 0;
  for (std::size_t gambler = 0; gambler < kStakes.size(); ++gambler) {
    total += std::ldexp(purses[gambler], exponents[gambler]);
  }
  return total / kStakes.size();
}

double SequentialTest::estimate() const {
  const auto [least, greatest] = std::ranges::minmax(differences_);
  const auto balance = [&](double centre) {
    double total = 0;
    for (std::size_t index = 0; index < differences_.size(); ++index) total += score(index, centre);
    return total;
  };
  // The scores may sum to 0 over a whole range of centres. Take the middle of that range, as the
  // median of an even number of values does.
  return (turning_point(least, greatest, [&](double centre) { return balance(centre) > 0; }) +
          turning_point(least, greatest, [&](double centre) { return balance(centre) >= 0; })) /
         2;
}

Interval SequentialTest::interval(double alpha) const {
  if (differences_.size() < fewest(alpha)) return {-HUGE_VAL, HUGE_VAL};
  // For a centre this far beyond the extreme differences, every score is clipped to 1 or -1.
  const double reach = std::ranges::max(scales_) + kPrecision;
  const double least = std::ranges::min(differences_) - reach;
  const double greatest = std::ranges::max(differences_) + reach;
  return {turning_point(least, greatest, [&](double at) { return wealth(at, 1) >= 2 / alpha; }),
          turning_point(least, greatest, [&](double at) { return wealth(at, -1) < 2 / alpha; })};
}

double SequentialTest::p() const {
  return std::min(1.0, 2 / std::max(wealth(0, 1), wealth(0, -1)));
}

std::size_t SequentialTest::fewest(double alpha) {
  std::vector<double> unanimous;
  while (SequentialTest(unanimous).p() > alpha) unanimous.push_back(1);
  return unanimous.size();
}

}  // namespace counters::analysis
