#include "experiments/bisect/search.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "analysis/compare/rows.hpp"

namespace counters::experiments {
namespace {

using Row = v1::Comparison::Row;
using Chain = std::span<const std::string>;

/// How large a change is, as a logarithm. One against zero counts as a doubling.
double size_of(const Row& row) {
  return row.has_ratio() ? std::abs(analysis::worsening_of(row)) : std::log(2);
}

class StepSearch {
 public:
  StepSearch(const Row& ends, double margin, const Ancestry& ancestry, Judge& judge)
      : direction_(ends.verdict()),
        ancestry_(ancestry),
        judge_(judge),
        // Beside a large change, the 1% by which any two builds may differ is not worth a search.
        margin_(std::max(margin, std::min(size_of(ends) / 10, 0.02))) {}

  /// `whole` is the change between the ends of `chain`.
  void search(Chain chain, const Row& whole) {
    constexpr int kAttempts = 2;  // A wrong turn shows only at the end, and is worth one more try.
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      const Chain step = narrow(chain, size_of(whole), attempt);
      const std::optional<Row> row = measure_change(step, attempt + 1);
      if (!row) continue;
      search_if_changed({chain.begin(), step.begin() + 1});
      add(step, *row);
      search_if_changed({step.end() - 1, chain.end()});
      return;
    }
  }

  std::vector<FoundStep> take() && { return std::move(found_); }

 private:
  /// Empty unless the chain's last commit differs from its first in the direction that is sought.
  std::optional<Row> measure_change(Chain chain, int attempt) {
    if (chain.size() < 2 || !judge_.works(chain.front()) || !judge_.works(chain.back()))
      return std::nullopt;
    const std::optional<Row> row = judge_.compare(
        {.base = chain.front(), .changed = chain.back(), .margin = margin_, .attempt = attempt});
    return row && row->verdict() == direction_ ? row : std::nullopt;
  }

  void search_if_changed(Chain chain) {
    if (const std::optional<Row> row = measure_change(chain, 0)) search(chain, *row);
  }

  /// Returns two commits with the change between them, and between those only commits that fail.
  Chain narrow(Chain chain, double size, int attempt) {
    while (const std::optional<std::size_t> middle = choose_middle(chain)) {
      const std::optional<double> first_part =
          measure_part(chain.front(), chain[*middle], size, attempt);
      if (!first_part) {
        failing_.insert(chain[*middle]);
      } else if (*first_part >= size / 2) {
        chain = chain.first(*middle + 1);
        size = std::min(size, *first_part);
      } else {
        chain = chain.subspan(*middle);
        size -= std::max(*first_part, 0.0);
      }
    }
    return chain;
  }

  /// How much of a change of `size` has happened by `middle`. Either half will do if it has a third
  /// or more, so the comparison only has to rule out less than a third, or more than two thirds.
  std::optional<double> measure_part(const std::string& first, const std::string& middle,
                                     double size, int attempt) {
    constexpr int kMostTries = 3;
    if (!judge_.works(middle)) return std::nullopt;
    const bool seeks_worse = direction_ == v1::WORSE;
    for (int tries = 0;; ++tries) {
      const std::optional<Row> row = judge_.compare({.base = seeks_worse ? first : middle,
                                                     .changed = seeks_worse ? middle : first,
                                                     .margin = -std::expm1(-size / 3),
                                                     .limit = -std::expm1(-size * 2 / 3),
                                                     .attempt = kMostTries * attempt + tries});
      if (!row) return std::nullopt;
      const double part = row->has_ratio() ? analysis::worsening_of(*row) : 0;
      if (row->verdict() == v1::WORSE) return std::max(size_of(*row), size / 2);
      if (row->gate() == v1::Comparison::PASSED) return std::min(part, size / 3);
      if (tries + 1 == kMostTries) return part;
    }
  }

  /// The middle of the longest stretch of commits that have not failed. Commits fail in runs, so a
  /// stretch between two failures comes only once those at the ends are used up.
  std::optional<std::size_t> choose_middle(Chain chain) const {
    std::optional<std::size_t> best;
    std::pair<bool, std::size_t> best_rank;
    for (std::size_t from = 0, to = 1; to < chain.size(); ++to) {
      if (to + 1 < chain.size() && !failing_.contains(chain[to])) continue;
      const std::pair rank{from == 0 || to + 1 == chain.size(), to - from};
      if (to - from > 1 && (!best || rank > best_rank)) {
        best = (from + to) / 2;
        best_rank = rank;
      }
      from = to;
    }
    return best;
  }

  /// A merge is the culprit only if the change is in none of the branches that it brings in. If a
  /// branch cannot be tested, its commits stay under suspicion.
  void add(Chain step, const Row& row) {
    const std::size_t before = found_.size();
    FoundStep found{step.front(), step.back(), row, {step.begin() + 1, step.end() - 1}};
    for (const std::string& parent :
         step.size() == 2 ? ancestry_.parents(step.back()) : std::vector<std::string>()) {
      const std::string fork =
          parent == step.front() ? "" : ancestry_.merge_base(step.front(), parent);
      if (fork.empty()) continue;
      const std::vector<std::string> branch = ancestry_.chain(fork, parent);
      search_if_changed(branch);
      if (!judge_.works(fork) || !judge_.works(parent))
        found.untested.insert(found.untested.end(), branch.begin() + 1, branch.end());
    }
    if (found_.size() == before) found_.push_back(std::move(found));
  }

  v1::Verdict direction_;
  const Ancestry& ancestry_;
  Judge& judge_;
  double margin_;
  std::set<std::string> failing_;
  std::vector<FoundStep> found_;
};

}  // namespace

std::vector<FoundStep> find_steps(const std::string& good, const std::string& bad, const Row& ends,
                                  double margin, const Ancestry& ancestry, Judge& judge) {
  StepSearch search(ends, margin, ancestry, judge);
  search.search(ancestry.chain(good, bad), ends);
  return std::move(search).take();
}

}  // namespace counters::experiments
