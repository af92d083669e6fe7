#include <gmock/gmock.h>

#include "engine/metrics/command_evidence.hpp"
#include "engine/process/redaction.hpp"

namespace counters::engine {
namespace {

constexpr std::int64_t kMs = 1'000'000;

/// Of an execution of 20 ms whose first thread ran for 10 ms and was queued for 8.
v1::Evidence evidence_with(const launcher::Usage& usage, const CommandClocks& clocks = {}) {
  v1::Evidence evidence;
  add_scheduling_evidence(
      {.wall_ns = 20 * kMs, .running_ns = 10 * kMs, .queued_ns = 8 * kMs, .usage = usage}, clocks,
      evidence);
  return evidence;
}

TEST(CommandEvidence, OnlyAStrangerTakesTimeAway) {
  EXPECT_DOUBLE_EQ(evidence_with({.user_ns = 10 * kMs, .waits = 1}).off_cpu_share(), 0.4);
  EXPECT_EQ(evidence_with({.user_ns = 18 * kMs, .waits = 3}).off_cpu_share(), 0) << "its thread";
  EXPECT_EQ(
      evidence_with({.user_ns = 10 * kMs, .waits = 2}, {.task_clock_ns = 18e6}).off_cpu_share(), 0)
      << "a child that it never waits for";
  EXPECT_EQ(evidence_with({.user_ns = 10 * kMs, .waits = 50}).off_cpu_share(), 0) << "its sleeps";
  EXPECT_EQ(evidence_with({.user_ns = 10 * kMs, .blocks = 9000}).off_cpu_share(), 0) << "its I/O";
  EXPECT_EQ(evidence_with({.user_ns = 10 * kMs}, {.helper_cpu_ns = 8e6}).off_cpu_share(), 0)
      << "its output";
}

TEST(CommandEvidence, StolenTimeCountsAndASleepDoesNot) {
  const launcher::Usage usage{.user_ns = 10 * kMs, .waits = 1};
  EXPECT_TRUE(evidence_with(usage).slept());
  const v1::Evidence stolen = evidence_with(usage, {.task_clock_ns = 12e6});
  EXPECT_DOUBLE_EQ(stolen.off_cpu_share(), 0.5);
  EXPECT_FALSE(stolen.slept());
}

TEST(CommandEvidence, AnEndThatWasSeenLateCounts) {
  v1::Evidence evidence;
  add_scheduling_evidence({.wall_ns = 20 * kMs,
                           .running_ns = 10 * kMs,
                           .queued_ns = 0,
                           .launcher_queued_ns = 10 * kMs,
                           .usage = {.user_ns = 10 * kMs, .waits = 1}},
                          {}, evidence);
  EXPECT_NEAR(evidence.off_cpu_share(), 0.5, 0.011);
}

TEST(Redaction, PutsNamesInPlaceOfValues) {
  const std::vector<std::string> environment{"TOKEN=hunter22", "PIN=12", "SHLVL=1", "USER=root",
                                             "LONG=hunter22x"};
  EXPECT_EQ(redacted_tail("xhunter22y hunter22x", environment, {}), "x$TOKENy $LONG");
  EXPECT_EQ(redacted_tail("root chroot, 1 of 12 or 123", environment, {"PIN"}),
            "$USER chroot, 1 of $PIN or 123");
}

TEST(Redaction, FindsAValueThatAShellHasQuoted) {
  EXPECT_EQ(redacted_tail("+ echo 'abcdef'\\''ghijkl'", {"A=abcdef'ghijkl"}, {}),
            "+ echo '$A'\\''$A'");
}

TEST(Redaction, FindsThePartsOfAValueThatIsEscapedOrTakenApart) {
  EXPECT_EQ(redacted_tail("$'p\\303\\244ssword99'", {"A=p\u00e4ssword99"}, {}), "$'p\\303\\244$A'");
  EXPECT_EQ(redacted_tail("key=sk%2Flive%2B99xyz%3D", {"A=sk/live+99xyz="}, {"A"}),
            "key=sk%2F$A%2B$A%3D");
  EXPECT_EQ(redacted_tail("bad password swordfish in /usr/local",
                          {"DB=pg://u:swordfish@h/db", "PATH=/usr/local/bin"}, {}),
            "bad password $DB in /usr/local");
}

TEST(Redaction, LeavesNothingOfAValueThatTheCutSplits) {
  const std::vector<std::string> environment{"KEY=" + std::string(100, 'k')};
  const std::string text = std::string(9000, '.') + std::string(100, 'k') + std::string(4050, '.');
  const std::string tail =
      redacted_tail(text.substr(text.size() - bytes_for_redaction(environment)), environment, {});
  EXPECT_EQ(tail, "$KEY" + std::string(4050, '.'));
}

}  // namespace
}  // namespace counters::engine
