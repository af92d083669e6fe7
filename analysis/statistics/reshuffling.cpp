#include "analysis/statistics/reshuffling.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <random>
#include <span>

#include "analysis/statistics/median.hpp"

namespace counters::analysis {
namespace {

/// False-alarm rates on a flat series: for a step (a change that lasts) and for an episode (a level
/// that comes and goes).
constexpr double kStepAlpha = 0.03;
constexpr double kEpisodeAlpha = 0.01;
constexpr int kOrders = 1000;

/// The index range [first, last). A stretch that reaches an end of its series represents a step.
struct Stretch {
  std::size_t first = 0, last = 0;
};

/// How far the mean of any stretch lies from that of the rest, in standard errors.
class Contrasts {
 public:
  Contrasts(std::span<const double> values, double far) {
    const double centre = median({values.begin(), values.end()});
    for (const double value : values) scores_.push_back(std::clamp(value - centre, -far, far));
    const double average = mean(scores_);
    for (double& score : scores_) {
      score -= average;
      variance_ += score * score / static_cast<double>(scores_.size());
    }
    add_up();
  }

  double of(Stretch stretch) const {
    return std::abs(sums_[stretch.last] - sums_[stretch.first]) /
           error(stretch.last - stretch.first);
  }

  /// The permutation test: whether few enough random orders of the values contain a step (or, if
  /// not `is_step`, an episode) with a contrast of at least `strength`.
  bool is_significant(double strength, bool is_step) const {
    constexpr double kBeyondChance = 8;
    if (strength > kBeyondChance) return true;
    Contrasts shuffled = *this;
    std::mt19937 random(1);  // The same series always gets the same answer.
    double allowed = (is_step ? kStepAlpha : kEpisodeAlpha) * kOrders;
    for (int order = 0; order < kOrders && allowed > 0; ++order) {
      std::ranges::shuffle(shuffled.scores_, random);
      shuffled.add_up();
      if (shuffled.reaches(strength * (1 - 1e-9), is_step)) --allowed;
    }
    return allowed > 0;
  }

 private:
  void add_up() {
    sums_.resize(scores_.size() + 1);
    std::partial_sum(scores_.begin(), scores_.end(), sums_.begin() + 1);
  }

  double error(std::size_t length) const {
    const auto inside = static_cast<double>(length);
    return std::sqrt(variance_ * inside * (1 - inside / static_cast<double>(scores_.size())));
  }

  bool reaches(double strength, bool is_step) const {
    const std::size_t size = scores_.size();
    // Long episodes of similar length have similar contrasts, so some lengths can be skipped.
    for (std::size_t length = 2; length + 2 <= size; length += 1 + (is_step ? 0 : length / 16)) {
      const double needed = strength * error(length);
      for (std::size_t first = is_step ? 0 : 1; first < (is_step ? 1 : size - length); ++first) {
        if (std::abs(sums_[first + length] - sums_[first]) >= needed) return true;
      }
    }
    return false;
  }

  std::vector<double> scores_, sums_;
  double variance_ = 0;
};

/// Whether the stretch stands so clear of the other values that it needs no permutation test. A
/// short series depends on this, because it has too few orders for any of them to be rare.
bool is_plain(std::span<const double> values, Stretch stretch, double gross) {
  constexpr std::size_t kTooFewToShuffle = 8;
  const std::vector<double> inside(&values[stretch.first], &values[stretch.last - 1] + 1);
  std::vector<double> rest(values.begin(), values.begin() + std::ptrdiff_t(stretch.first));
  rest.insert(rest.end(), values.begin() + std::ptrdiff_t(stretch.last), values.end());
  if (std::ranges::min(inside) <= std::ranges::max(rest) &&
      std::ranges::max(inside) >= std::ranges::min(rest)) {
    return false;
  }
  const bool is_step = stretch.first == 0;
  const bool is_gross = std::abs(median(inside) - median(rest)) >= gross;
  const bool lasts = std::min(inside.size(), rest.size()) >= 3;
  return is_step ? is_gross || (lasts && values.size() <= kTooFewToShuffle) : is_gross && lasts;
}

/// The strongest step if it is confirmed, or else the strongest episode if that is confirmed.
std::optional<Stretch> find_stretch(std::span<const double> values,
                                    const std::vector<std::size_t>& cuts, double far,
                                    double gross) {
  const Contrasts contrasts(values, far);
  for (const bool is_step : {true, false}) {
    std::optional<Stretch> best;
    for (auto last = cuts.begin(); last != cuts.end(); ++last) {
      const auto consider = [&](std::size_t first) {
        if (!best || contrasts.of({first, *last}) > contrasts.of(*best)) best = {first, *last};
      };
      if (is_step) consider(0);
      if (!is_step) std::for_each(cuts.begin(), last, consider);
    }
    if (best &&
        (is_plain(values, *best, gross) ||
         (contrasts.of(*best) > 0 && contrasts.is_significant(contrasts.of(*best), is_step)))) {
      return best;
    }
  }
  return std::nullopt;
}

}  // namespace

// Tests the whole series first, then the parts on either side of each confirmed change. Testing two
// neighbouring levels alone would confirm too many changes, since those levels were picked for
// standing out.
std::vector<std::size_t> confirm_changes(const std::vector<double>& values,
                                         const std::vector<std::size_t>& candidates, double far,
                                         double gross) {
  std::vector<std::size_t> confirmed;
  for (std::vector<Stretch> open{{0, values.size()}}; !open.empty();) {
    const Stretch part = open.back();
    open.pop_back();
    std::vector<std::size_t> cuts;
    for (const std::size_t cut : candidates) {
      if (cut > part.first && cut < part.last) cuts.push_back(cut - part.first);
    }
    if (cuts.empty()) continue;
    const std::optional<Stretch> found = find_stretch(
        std::span(values).subspan(part.first, part.last - part.first), cuts, far, gross);
    if (!found) continue;
    std::size_t start = part.first;
    for (const std::size_t cut : {found->first, found->last}) {
      if (cut == 0) continue;
      confirmed.push_back(part.first + cut);
      open.push_back({start, confirmed.back()});
      start = confirmed.back();
    }
    open.push_back({start, part.last});
  }
  std::ranges::sort(confirmed);
  return confirmed;
}

}  // namespace counters::analysis
