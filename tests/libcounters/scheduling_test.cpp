// Events that open but are not on a counter for the whole span.
#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

constexpr std::string_view kFourEvents = "cycles,instructions,branches,branch-misses";
constexpr std::string_view kSixEvents = "r01,r02,r03,r04,instructions,cycles";

TEST(Multiplexing, EventsThatFitAreExact) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, kFourEvents, 10ms);
  EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kHardware));
  EXPECT_TRUE(reads(reading, "branch-misses", 10e6, Source::kHardware));
}

TEST(Multiplexing, MoreEventsThanCountersAreScaledAndMarked) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, std::string(kSixEvents) + ",task-clock", 10ms);
  for (const char* event : {"r01", "r02", "r03", "r04"}) {
    EXPECT_TRUE(reads(reading, event, 10e6, Source::kScaled));
  }
  EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kScaled));
  EXPECT_TRUE(reads(reading, "task-clock", 10e6, Source::kSoftware));
  EXPECT_EQ(reading[0].raw, 5'000'000U);
  EXPECT_EQ(reading[0].enabled, 10ms);
  EXPECT_EQ(reading[0].running, 5ms);
}

TEST(Multiplexing, CyclesAndInstructionsShareAGroupWhereverTheyAreListed) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, "cycles,r01,r02,r03,r04,instructions", 2500us);
  EXPECT_NE(reading[0].running, reading[4].running);
  EXPECT_EQ(reading[0].running, reading[5].running);
  EXPECT_TRUE(reads(reading, "ipc", 2, Source::kScaled));
}

TEST(Braces, TheirEventsShareAGroupOrHaveNoValue) {
  FakeKernel kernel;
  const Reading reading =
      measure(kernel, "cycles,instructions,own{r01,r02,cycles},{r03,r04}", 2500us);
  EXPECT_NE(reading.find("own.r01")->running, reading.find("cycles")->running);
  for (const char* name : {"own.r02", "own.cycles"})
    EXPECT_EQ(reading.find(name)->running, reading.find("own.r01")->running);
  EXPECT_EQ(reading.find("r03")->running, reading.find("cycles")->running);

  const Reading crowded = measure(kernel, "{r01,r02,r03,r04,r05},cycles", 1ms);
  EXPECT_TRUE(reads(crowded, "cycles", 3e6, Source::kHardware));
  for (const char* name : {"r01", "r05"}) EXPECT_TRUE(lacks(crowded, name, "do not fit"));
}

TEST(Braces, AreNotSplitForTheWatchdog) {
  FakeKernel kernel({.held_counters = 1});
  const Reading reading = measure(kernel, "{r01,r02,r03,r04},{r05,r06,r07}", 1ms);
  EXPECT_TRUE(lacks(reading, "r01", "nmi_watchdog"));
  EXPECT_TRUE(reads(reading, "r07", 1e6, Source::kHardware));
}

TEST(Braces, MayHoldSlotsAndItsShares) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, "cycles,top{r400,r8000,r8100,r8200,r8300,r10ad}", 1ms);
  for (const char* name : {"cycles", "top.r400", "top.r8300", "top.r10ad"})
    EXPECT_EQ(reading.source(name), Source::kHardware) << name << reading.reason(name);
}

TEST(Multiplexing, AnEventWhoseTurnNeverCameHasNoValue) {
  FakeKernel kernel;
  const Reading reading = measure(kernel, kSixEvents, 100us);
  const bool first_ran = reading.value("cycles").has_value();
  EXPECT_TRUE(reads(reading, first_ran ? "r01" : "r04", 100e3, Source::kHardware));
  EXPECT_TRUE(lacks(reading, first_ran ? "r04" : "r01", "never on a counter"));
}

TEST(Multiplexing, ScalingUsesTheTimesOfTheSpanAlone) {
  FakeKernel kernel;
  Group group = kernel.open_group("cycles");
  {
    const Group rival = kernel.open_group(kFourEvents);
    EXPECT_TRUE(reads(measure(kernel, group, 10ms), "cycles", 30e6, Source::kScaled));
  }
  EXPECT_TRUE(reads(measure(kernel, group, 10ms), "cycles", 30e6, Source::kHardware));
}

TEST(Multiplexing, ScalingSurvivesProductsBeyond64Bits) {
  FakeKernel kernel;
  EXPECT_TRUE(reads(measure(kernel, kSixEvents, 10s), "instructions", 60e9, Source::kScaled));
}

TEST(Watchdog, AGroupThatOpensButNeverRunsIsSplit) {
  FakeKernel kernel({.held_counters = 1});
  const Reading reading = measure(kernel, kFourEvents, 10ms);
  EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kScaled));
  EXPECT_TRUE(reads(reading, "instructions", 60e6, Source::kScaled));
  EXPECT_TRUE(reads(reading, "branches", 10e6, Source::kScaled));
  EXPECT_TRUE(reads(reading, "branch-misses", 10e6, Source::kScaled));
}

TEST(Watchdog, HoldingEveryCounterIsReported) {
  FakeKernel kernel({.held_counters = 4});
  const Reading reading = measure(kernel, "cycles,branch-misses,task-clock", 10ms);
  EXPECT_TRUE(lacks(reading, "cycles", "nmi_watchdog=0"));
  EXPECT_TRUE(lacks(reading, "branch-misses", "nmi_watchdog=0"));
  EXPECT_TRUE(reads(reading, "task-clock", 10e6, Source::kSoftware));
}

TEST(Watchdog, TakingACounterAfterTheOpenIsReported) {
  FakeKernel kernel;
  Group group = kernel.open_group(kFourEvents);
  kernel.machine.held_counters = 1;
  kernel.reschedule();
  EXPECT_TRUE(lacks(measure(kernel, group, 10ms), "branch-misses", "never on a counter"));
}

TEST(DeadPmu, IsReportedEvenForEventsThatMayTrulyBeZero) {
  FakeKernel kernel({.counts_nothing = true});
  const Reading reading = measure(kernel, "branch-misses,task-clock", 1ms);
  EXPECT_TRUE(lacks(reading, "branch-misses", "counts nothing"));
  EXPECT_TRUE(reads(reading, "task-clock", 1e6, Source::kSoftware));
}

TEST(DeadPmu, IsFoundWithoutSysfs) {
  FakeKernel kernel({.has_sysfs = false, .counts_nothing = true});
  EXPECT_TRUE(lacks(measure(kernel, "branch-misses", 1ms), "branch-misses", "counts nothing"));
}

TEST(DeadPmu, IsReportedOnEveryKindOfCore) {
  FakeKernel kernel(intel_hybrid());
  kernel.machine.counts_nothing = true;
  Group group = kernel.open_group("branch-misses");
  kernel.migrate(2);
  EXPECT_TRUE(lacks(measure(kernel, group, 1ms), "branch-misses", "counts nothing"));
}

TEST(DeadPmu, ThatDiesAfterTheOpenGivesNoCycles) {
  FakeKernel kernel;
  Group group = kernel.open_group("cycles,instructions");
  kernel.machine.counts_nothing = true;
  const Reading reading = measure(kernel, group, 1ms);
  EXPECT_TRUE(lacks(reading, "cycles", "counts nothing"));
  EXPECT_TRUE(lacks(reading, "instructions", "counts nothing"));
}

TEST(DeadPmu, LeavesRoomForAnEstimate) {
  FakeKernel kernel({.counts_nothing = true});
  EXPECT_EQ(measure(kernel, "cycles", 1ms, Flags::kEstimateCycles).source("cycles"),
            Source::kEstimated);
}

TEST(DisabledEvents, AreNotAFalseZero) {
  FakeKernel kernel({.allows_user_reads = true});
  Group group = kernel.open_group("branch-misses,page-faults");
  kernel.disable_all();
  const Reading reading = measure(kernel, group, 1ms);
  EXPECT_TRUE(lacks(reading, "branch-misses", "disabled"));
  EXPECT_TRUE(lacks(reading, "page-faults", "disabled"));
}

/// 10 ms on a performance core, then 30 ms on an efficiency core.
Reading measure_across_kinds(FakeKernel& kernel, std::string_view events) {
  return kernel.open_group(events).measure([&] {
    kernel.run(10ms);
    kernel.migrate(2);
    kernel.run(30ms);
  });
}

FakeMachine pinned(FakeMachine machine, int cpu) {
  machine.allowed_cpus = {cpu};
  return machine;
}

TEST(Hybrid, APinnedThreadUsesItsOwnCoresPmu) {
  for (const FakeMachine& machine : {intel_hybrid(), arm_big_little()}) {
    FakeKernel kernel(pinned(machine, 3));
    Group group = kernel.open_group("cycles,instructions");
    EXPECT_EQ(kernel.open_events().size(), 2U);
    const Reading reading = measure(kernel, group, 10ms);
    EXPECT_TRUE(reads(reading, "cycles", 20e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "ipc", 1, Source::kHardware));
  }
}

TEST(Hybrid, AMigratingThreadGetsRawCountsSummedOverPmus) {
  for (const FakeMachine& machine : {intel_hybrid(), arm_big_little()}) {
    FakeKernel kernel(machine);
    const Reading reading = measure_across_kinds(kernel, "cycles,instructions,r01");
    EXPECT_TRUE(reads(reading, "cycles", 30e6 + 60e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "instructions", 60e6 + 60e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "r01", 40e6, Source::kHardware));
  }
}

TEST(Hybrid, TimeOnAnUncountedKindOfCoreIsNeverScaled) {
  FakeKernel repinned(pinned(intel_hybrid(), 0));
  FakeKernel unpinned(intel_hybrid());
  EXPECT_TRUE(lacks(measure_across_kinds(repinned, "cycles"), "cycles", "another kind of core"));
  EXPECT_TRUE(lacks(measure_across_kinds(unpinned, "cpu_core/event=0x3c/"), "cpu_core/event=0x3c/",
                    "another kind of core"));
}

TEST(Hybrid, MultiplexingIsScaledOnlyIfTheThreadStayedOnOneKind) {
  for (const FakeMachine& machine : {intel_hybrid(), pinned(intel_hybrid(), 0)}) {
    FakeKernel kernel(machine);
    EXPECT_TRUE(reads(measure(kernel, kSixEvents, 10ms), "cycles", 30e6, Source::kScaled));
    EXPECT_TRUE(lacks(measure_across_kinds(kernel, kSixEvents), "cycles", "pin the thread"));
  }
}

TEST(Hybrid, AnEventOfCoresThatTheThreadCannotReachHasAReason) {
  FakeKernel kernel(pinned(intel_hybrid(), 0));
  const Reading reading = measure(kernel, "cpu_atom/event=1/,cpu/event=1/", 1ms);
  EXPECT_TRUE(lacks(reading, "cpu_atom/event=1/", "may not run on its cores"));
  EXPECT_TRUE(lacks(reading, "cpu/event=1/", "it has: cpu_atom, cpu_core"));
}

}  // namespace
}  // namespace counters::test
