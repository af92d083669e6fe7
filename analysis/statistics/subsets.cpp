#include "analysis/statistics/subsets.hpp"

#include <set>

namespace counters::analysis {

// Removes chunks from a set that suffices, instead of testing chunks alone, so that items that only
// work together are never separated.
Items minimal_subset(Items items, const std::function<bool(const Items&)>& suffices) {
  std::set<Items> asked{{}};
  for (auto chunk = (std::ssize(items) + 1) / 2; chunk > 0; chunk = (chunk + 1) / 2) {
    bool has_shrunk = false;
    for (std::ptrdiff_t first = 0; first < std::ssize(items);) {
      Items rest = items;
      rest.erase(rest.begin() + first, rest.begin() + std::min(first + chunk, std::ssize(rest)));
      if (asked.insert(rest).second && suffices(rest)) {
        items = std::move(rest);
        has_shrunk = true;
      } else {
        first += chunk;
      }
    }
    if (chunk == 1 && !has_shrunk) break;
  }
  return items;
}

}  // namespace counters::analysis
