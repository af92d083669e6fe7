// Intel's top-down events. The fake gives 4 slots a cycle, and half of them to each metric.
#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

TEST(Topdown, AMetricGetsItsLeaderAndIsReadBySystemCallHoweverItIsSpelled) {
  for (const char* name : {"topdown-retiring", "cpu/topdown-retiring/", "cpu/TOPDOWN-RETIRING/",
                           "r8000", "cpu/event=0,umask=0x80/", "cpu/config=0x8700/"}) {
    FakeKernel kernel({.allows_user_reads = true});
    Group group = kernel.open_group(std::string("cycles,") + name);
    const Reading reading = measure(kernel, group, 1ms);
    EXPECT_TRUE(reads(reading, name, 6e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "cycles", 3e6, Source::kHardware));
    EXPECT_EQ(reading.size(), 3U) << "the leader is no value";
    EXPECT_FALSE(group.uses_user_reads());
  }
}

TEST(Topdown, SlotsThatWereAskedForLeadHoweverTheyAreSpelled) {
  for (const char* name : {"slots", "r400", "cpu/umask=4/"}) {
    FakeKernel kernel({.allows_user_reads = true});
    Group group = kernel.open_group(std::string("cycles,r8100,topdown-retiring,") + name);
    EXPECT_EQ(kernel.open_events().size(), 4U);
    const Reading reading = measure(kernel, group, 1ms);
    EXPECT_TRUE(reads(reading, name, 12e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "r8100", 6e6, Source::kHardware));
  }
}

TEST(Topdown, AMetricIsLedBySlotsOfItsOwnScope) {
  FakeKernel kernel;
  Group group = kernel.open_group("slots,topdown-retiring:u,topdown-bad-spec");
  const Reading reading = group.measure([&] {
    kernel.run(1ms);
    kernel.run(1ms, Scope::kKernel);
  });
  EXPECT_TRUE(reads(reading, "topdown-retiring:u", 6e6, Source::kHardware, Scope::kUser));
  EXPECT_TRUE(reads(reading, "topdown-bad-spec", 12e6, Source::kHardware));
}

TEST(Topdown, AMetricAndItsLeaderAreNarrowedTogether) {
  FakeKernel kernel({.paranoid = 2});
  EXPECT_TRUE(reads(measure(kernel, "r8000", 1ms), "r8000", 6e6, Source::kHardware, Scope::kUser));
}

TEST(Topdown, AMetricThatIsNamedTwiceGetsASecondLeader) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, "topdown-retiring,r8000", 1ms);
  EXPECT_TRUE(reads(reading, "topdown-retiring", 6e6, Source::kHardware));
  EXPECT_TRUE(reads(reading, "r8000", 6e6, Source::kHardware));
}

TEST(Topdown, AMetricThatCannotBeOpenedLeavesNoLeaderBehind) {
  FakeKernel kernel({.descriptors = 1});
  Group group = kernel.open_group("topdown-retiring");
  EXPECT_TRUE(lacks(measure(kernel, group, 1ms), "topdown-retiring", "file descriptors"));
  EXPECT_TRUE(kernel.open_events().empty());
}

TEST(Topdown, TheSameCodesAndNamesAreOrdinaryEventsOnOtherCores) {
  FakeKernel kernel({.pmus = {{.has_topdown = false}}, .allows_user_reads = true});
  Group group = kernel.open_group("r8000,r400,topdown-retiring");
  EXPECT_EQ(kernel.open_events().size(), 3U);
  EXPECT_TRUE(group.uses_user_reads());
  EXPECT_TRUE(reads(measure(kernel, group, 1ms), "r8000", 1e6, Source::kHardware));
}

TEST(Topdown, OnAHybridCpuOnlyTheBigCoresGetALeader) {
  FakeKernel kernel(intel_hybrid());
  Group group = kernel.open_group("topdown-retiring");
  EXPECT_EQ(kernel.open_events().size(), 3U);
  const Reading reading = group.measure([&] {
    kernel.run(1ms);
    kernel.migrate(2);
    kernel.run(1ms);
  });
  EXPECT_TRUE(reads(reading, "topdown-retiring", 6e6 + 1e6, Source::kHardware));
}

}  // namespace
}  // namespace counters::test
