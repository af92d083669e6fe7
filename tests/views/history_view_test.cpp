#include <fmt/format.h>
#include <gmock/gmock.h>

#include <regex>

#include "tests/support/text_format.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

struct RunNames {
  std::string commit, label;
};

/// Its runs have the ids r0, r1 and so on. `more` is the rest of its series.
v1::History history_of_runs(const std::vector<RunNames>& runs, const std::string& more) {
  auto history = from_text<v1::History>(fmt::format(
      "name: 'parse' metric: 'wall-time' unit: 'ns' series {{ source: SOFTWARE {} }}", more));
  for (const auto& [commit, label] : runs) {
    v1::History::Point& point = *history.mutable_series(0)->add_points();
    point.set_run(fmt::format("r{}", history.series(0).points_size() - 1));
    point.set_label(label);
    if (!commit.empty()) point.mutable_revision()->set_commit(commit);
    point.set_median(100);
  }
  return history;
}

std::string step_at_third_run(const std::string& more = "") {
  return fmt::format("changes {{ index: 2 before: 100 after: 130 ratio: 1.3 verdict: WORSE {} }}",
                     more);
}

/// As one line, wherever it was wrapped.
std::string history_prose(const std::vector<RunNames>& runs,
                          const std::string& more = step_at_third_run()) {
  return std::regex_replace(to_text(describe(history_of_runs(runs, more))), std::regex("\\s+"),
                            " ");
}

TEST(HistoryView, ChangeBetweenCommitsNamesTheCommits) {
  EXPECT_THAT(
      history_prose({{"aa", "v1"}, {"bb", "v2"}, {"cc", "v3"}}),
      testing::HasSubstr("Changed between bb and cc: +30.0% slower, from 100 ns to 130 ns"));
  EXPECT_THAT(history_prose({{"aa", "ci"}, {"aa", "ci"}, {"bb", "ci"}, {"bb", "ci"}}),
              testing::HasSubstr("between aa and bb:"));
}

TEST(HistoryView, ChangeWithinOneCommitNamesTheLabels) {
  EXPECT_THAT(history_prose({{"aa", "v1"}, {"aa", "v2"}, {"aa", "v3"}}),
              testing::HasSubstr("between v2 and v3:"));
}

TEST(HistoryView, LabelsThatRecurAtEachCommitComeWithTheCommit) {
  EXPECT_THAT(history_prose({{"aa", "am"}, {"aa", "pm"}, {"bb", "am"}, {"bb", "pm"}}),
              testing::HasSubstr("between aa pm and bb am:"));
}

TEST(HistoryView, RunsThatNothingElseTellsApartGoByTheirIds) {
  for (const RunNames& all : {RunNames{"aa", ""}, {"", "ci"}, {"aa", "ci"}, {"", ""}}) {
    EXPECT_THAT(history_prose({all, all, all}), testing::HasSubstr("between run r1 and run r2:"));
    EXPECT_THAT(history_prose({{"ff", "old"}, all, all}),
                testing::HasSubstr("between run r1 and run r2:"));
  }
}

TEST(HistoryView, SecondModeIsNamedAndIsNoChange) {
  const std::string text =
      history_prose(std::vector<RunNames>(60), "second_mode { runs: 7 ratio: 1.3 }");
  EXPECT_THAT(text, testing::HasSubstr("No change was found."));
  EXPECT_THAT(text, testing::HasSubstr("two modes: 7 of 60 lie at +30.0% from the usual level"));
  EXPECT_THAT(text, testing::HasSubstr("That is no change."));
}

TEST(HistoryView, ChangeSaysWhatWasSetDifferently) {
  const std::string text = history_prose(
      std::vector<RunNames>(4),
      step_at_third_run("differences: 'input: small, then big' differences: 'cores: 1, then 2'"));
  EXPECT_THAT(text,
              testing::HasSubstr("Set differently: input: small, then big; cores: 1, then 2."));
  EXPECT_THAT(text, testing::Not(testing::HasSubstr("machine")));
}

TEST(HistoryView, ChangeOfTheSameProgramPointsToTheMachine) {
  EXPECT_THAT(history_prose(std::vector<RunNames>(4), step_at_third_run("same_program: true")),
              testing::HasSubstr("its inputs were the same, so suspect the machine."));
}

TEST(HistoryView, PlainChangeHasNoRemark) {
  EXPECT_THAT(history_prose(std::vector<RunNames>(4)), testing::EndsWith("to 130 ns. "));
}

}  // namespace
}  // namespace counters::views
