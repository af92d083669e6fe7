#include "analysis/statistics/rank_test.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

namespace counters::analysis {
namespace {

double binomial(std::size_t of, std::size_t chosen) {
  double ways = 1;
  for (std::size_t taken = 1; taken <= chosen && std::isfinite(ways); ++taken) {
    ways = ways * static_cast<double>(of - chosen + taken) / static_cast<double>(taken);
  }
  return ways;
}

/// The exact lower tail of the Mann-Whitney U: the probability that a random sample of `size`
/// values wins at most `most` / 2 of its pairings with the other values. A tie is half a win.
/// `groups` has the size of each group of tied values, in ascending order of value.
double lower_tail(const std::vector<std::size_t>& groups, std::size_t size, std::size_t most) {
  // ways[n][w] counts the ways to draw n values from the groups so far with w / 2 wins.
  std::vector<std::vector<double>> ways(size + 1, std::vector<double>(most + 1));
  ways[0][0] = 1;
  std::size_t seen = 0;
  for (const std::size_t tied : groups) {
    for (std::size_t drawn = std::min(seen, size) + 1; drawn-- > 0;) {
      for (std::size_t more = 1; more <= std::min(tied, size - drawn); ++more) {
        const std::size_t gain = more * (2 * (seen - drawn) + tied - more);
        const double choices = binomial(tied, more);
        for (std::size_t wins = gain; wins <= most; ++wins) {
          ways[drawn + more][wins] += choices * ways[drawn][wins - gain];
        }
      }
    }
    seen += tied;
  }
  return std::accumulate(ways[size].begin(), ways[size].end(), 0.0) / binomial(seen, size);
}

double normal_p(const std::vector<std::size_t>& groups, double first, double second, double wins) {
  double ties = 0;
  for (const std::size_t tied : groups) ties += std::pow(tied, 3) - static_cast<double>(tied);
  const double all = first + second;
  const double variance = first * second / 12 * (all + 1 - ties / (all * (all - 1)));
  return std::erfc((first * second / 2 - wins - 0.5) / std::sqrt(2 * variance));
}

}  // namespace

double rank_test_p(const std::vector<double>& base, const std::vector<double>& changed) {
  std::map<double, std::pair<std::size_t, std::size_t>> counts;
  for (const double value : base) ++counts[value].first;
  for (const double value : changed) ++counts[value].second;
  std::vector<std::size_t> groups;
  std::size_t changed_below = 0;
  std::size_t base_wins = 0;  // Doubled, so that a tie adds a whole number.
  for (const auto& [value, count] : counts) {
    groups.push_back(count.first + count.second);
    base_wins += count.first * (2 * changed_below + count.second);
    changed_below += count.second;
  }
  const std::size_t changed_wins = 2 * base.size() * changed.size() - base_wins;
  if (base_wins == changed_wins) return 1;
  const std::size_t fewer = std::min(base_wins, changed_wins);
  const std::size_t most_exact = groups.size() == base.size() + changed.size() ? 50 : 25;
  const double p =
      std::max(base.size(), changed.size()) <= most_exact
          ? 2 * lower_tail(groups, fewer == base_wins ? base.size() : changed.size(), fewer)
          : normal_p(groups, static_cast<double>(base.size()), static_cast<double>(changed.size()),
                     static_cast<double>(fewer) / 2);
  return std::min(p, 1.0);
}

double least_rank_p(std::size_t base, std::size_t changed) {
  return 2 / binomial(base + changed, std::min(base, changed));
}

std::vector<double> corrected_for_number(const std::vector<double>& p_values) {
  std::vector<std::size_t> order(p_values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t index) { return p_values[index]; });
  std::vector<double> corrected(p_values.size());
  double highest = 0;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    highest = std::max(highest, static_cast<double>(order.size() - rank) * p_values[order[rank]]);
    corrected[order[rank]] = std::min(highest, 1.0);
  }
  return corrected;
}

}  // namespace counters::analysis
