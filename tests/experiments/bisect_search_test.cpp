// The search, on histories whose costs are known, with the real statistics over seeded noise.
#include <gmock/gmock.h>

#include <cmath>
#include <map>
#include <random>
#include <set>

#include "analysis/compare/verdict.hpp"
#include "experiments/bisect/search.hpp"

namespace counters::experiments {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// Commits 0 to 63 in a line. `steps` has the factor by which a commit changes the cost.
class LineOfCommits final : public Ancestry, public Judge {
 public:
  std::map<int, double> steps;
  std::set<int> broken, built;
  double noise = 0.005;
  std::mt19937_64 random{1};

  std::vector<std::string> chain(const std::string& first, const std::string& last) const override {
    std::vector<std::string> commits;
    for (int at = std::stoi(first); at <= std::stoi(last); ++at)
      commits.push_back(std::to_string(at));
    return commits;
  }
  std::vector<std::string> parents(const std::string& commit) const override {
    return {std::to_string(std::stoi(commit) - 1)};
  }
  std::string merge_base(const std::string& one, const std::string& /*other*/) const override {
    return one;
  }

  bool works(const std::string& commit) override {
    built.insert(std::stoi(commit));
    return !broken.contains(std::stoi(commit));
  }

  std::optional<v1::Comparison::Row> compare(const Question& question) override {
    std::lognormal_distribution<double> spread(0, noise);
    std::vector<analysis::Pair> pairs(question.limit ? 30 : 120);
    for (analysis::Pair& pair : pairs)
      pair = {cost_of(question.base) * spread(random), cost_of(question.changed) * spread(random)};
    v1::Comparison::Row row;
    analysis::judge_pairs(pairs, {.margin = question.margin}, row);
    if (question.limit) row.set_gate(analysis::gate_of(row, *question.limit));
    return row;
  }

  std::vector<FoundStep> search() {
    return find_steps("0", "63", compare({"0", "63", 0.01}).value(), 0.01, *this, *this);
  }

  std::vector<int> culprits() {
    std::vector<int> found;
    for (const FoundStep& step : search()) found.push_back(std::stoi(step.commit));
    return found;
  }

 private:
  double cost_of(const std::string& commit) const {
    double cost = 1;
    for (const auto& [at, factor] : steps) cost *= at <= std::stoi(commit) ? factor : 1;
    return cost;
  }
};

TEST(BisectSearch, FindsAStepAnywhereInSixBuildsBesidesTheEnds) {
  for (const int at : {1, 2, 31, 32, 45, 62, 63}) {
    LineOfCommits line;
    line.steps = {{at, 1.03}};
    EXPECT_THAT(line.culprits(), ElementsAre(at));
    EXPECT_LE(line.built.size(), 8U);
  }
}

TEST(BisectSearch, FindsStepsOfAnySizeInOrder) {
  LineOfCommits line;
  line.steps = {{5, 1.03}, {30, 1.5}, {31, 1.1}, {60, 1.1}};
  EXPECT_THAT(line.culprits(), ElementsAre(5, 30, 31, 60));
}

TEST(BisectSearch, FindsGains) {
  LineOfCommits line;
  line.steps = {{9, 0.5}, {50, 0.9}};
  EXPECT_THAT(line.culprits(), ElementsAre(9, 50));
}

TEST(BisectSearch, NamesNoneForAChangeThatCreptIn) {
  LineOfCommits line;
  for (int at = 1; at < 64; ++at) line.steps[at] = 1.001;
  EXPECT_THAT(line.culprits(), IsEmpty());
}

TEST(BisectSearch, GetsPastALongRunOfBrokenCommitsInFewBuilds) {
  LineOfCommits line;
  line.steps = {{55, 1.1}};
  for (int at = 10; at < 50; ++at) line.broken.insert(at);
  EXPECT_THAT(line.culprits(), ElementsAre(55));
  EXPECT_LE(line.built.size(), 14U);
}

TEST(BisectSearch, BlamesNoOneCommitWhereTheStepIsAmongBrokenOnes) {
  LineOfCommits line;
  line.steps = {{21, 1.1}};
  line.broken = {20, 21};
  const std::vector<FoundStep> found = line.search();
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].parent, "19");
  EXPECT_THAT(found[0].untested, ElementsAre("20", "21"));
}

TEST(BisectSearch, IsRightWhereTheNoiseIsAsLargeAsTheStep) {
  int right = 0;
  for (int seed = 0; seed < 20; ++seed) {
    LineOfCommits line;
    line.random.seed(seed);
    line.noise = 0.03;
    line.steps = {{3 * seed + 2, 1.03}};
    const std::vector<int> found = line.culprits();
    EXPECT_THAT(found, testing::IsSubsetOf({3 * seed + 2}));
    right += static_cast<int>(found.size());
  }
  EXPECT_GE(right, 19);
}

}  // namespace
}  // namespace counters::experiments
