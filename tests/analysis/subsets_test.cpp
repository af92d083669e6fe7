#include "analysis/statistics/subsets.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace counters::analysis {
namespace {

Items lettered(int count) {
  Items items;
  for (char letter = 'A'; std::ssize(items) < count; ++letter) items.emplace_back(1, letter);
  return items;
}

TEST(MinimalSubset, FindsItemsThatOnlyWorkTogetherInFewQuestions) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Items all = lettered(1 + trial % 40);
    Items needed;
    std::ranges::sample(all, std::back_inserter(needed), 1 + trial % 5, random);
    std::size_t questions = 0;
    EXPECT_EQ(minimal_subset(all,
                             [&](const Items& subset) {
                               ++questions;
                               return std::ranges::includes(subset, needed);
                             }),
              needed);
    EXPECT_LE(questions, (2 * std::bit_width(all.size()) + 1) * needed.size());
  }
}

TEST(MinimalSubset, TakesOneOfSeveralThatEachSuffice) {
  const Items found = minimal_subset(lettered(16), [](const Items& subset) {
    return std::ranges::count(subset, "C") + std::ranges::count(subset, "N") > 0;
  });
  EXPECT_THAT(found, testing::ElementsAre(testing::AnyOf("C", "N")));
}

TEST(MinimalSubset, DropsAnItemThatOnlyUndoesAnother) {
  const auto suffices = [](const Items& subset) {
    const auto has = [&](const char* item) { return std::ranges::count(subset, item) > 0; };
    return has("B") && (has("A") || !has("C"));
  };
  EXPECT_EQ(minimal_subset(lettered(3), suffices), Items{"B"});
}

}  // namespace
}  // namespace counters::analysis
