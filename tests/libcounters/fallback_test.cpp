// What becomes of each event where the kernel refuses it, and the words that say why.
#include <cerrno>

#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

/// 1,000 ns in user space; 7 faults from there and 3 from the kernel, of 1 ns each; 2 sleeps.
Reading measure_mixed_work(FakeKernel& kernel, std::string_view events,
                           Flags flags = Flags::kNone) {
  return kernel.open_group(events, flags).measure([&] {
    kernel.run(1000ns);
    kernel.fault(7);
    kernel.fault(3, Scope::kKernel);
    kernel.sleep(500ns);
    kernel.sleep(500ns);
  });
}

void expect_usage_and_clocks(const Reading& reading, std::string_view why) {
  EXPECT_TRUE(lacks(reading, "cycles", why));
  EXPECT_TRUE(lacks(reading, "ipc", why));
  EXPECT_TRUE(reads(reading, "page-faults", 10, Source::kSoftware));
  EXPECT_TRUE(contains(note_of(reading, "page-faults"), "from getrusage"));
  EXPECT_TRUE(contains(note_of(reading, "page-faults"), why));
  EXPECT_TRUE(reads(reading, "task-clock", 1010, Source::kSoftware));
  EXPECT_TRUE(contains(note_of(reading, "task-clock"), "from the CPU clock"));
  EXPECT_TRUE(reads(reading, "wall-time", 2010, Source::kSoftware));
}

TEST(Fallback, IsNotNeededWhereEverythingIsPermitted) {
  FakeKernel kernel;
  const Reading reading = measure_mixed_work(kernel, kDefaultEvents);
  EXPECT_TRUE(reads(reading, "cycles", 3030, Source::kHardware));
  EXPECT_TRUE(reads(reading, "instructions", 6060, Source::kHardware));
  EXPECT_TRUE(reads(reading, "page-faults", 10, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "task-clock", 1010, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "wall-time", 2010, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "ipc", 2, Source::kHardware));
  for (std::size_t i = 0; i < reading.size(); ++i) EXPECT_EQ(reading[i].note, "");
}

TEST(Fallback, WithoutAPmuSoftwareEventsStillCount) {
  FakeKernel kernel({.pmus = {}});
  const Reading reading = measure_mixed_work(kernel, kDefaultEvents);
  EXPECT_TRUE(lacks(reading, "cycles", "no PMU; use bare metal"));
  EXPECT_TRUE(lacks(reading, "ipc", "no PMU"));
  EXPECT_TRUE(reads(reading, "page-faults", 10, Source::kSoftware));
  EXPECT_EQ(note_of(reading, "page-faults"), "");
}

TEST(Fallback, ARefusalDoesNotHideAMissingPmu) {
  FakeKernel kernel({.pmus = {}, .paranoid = 3});
  EXPECT_TRUE(lacks(measure_mixed_work(kernel, "cycles"), "cycles", "no PMU"));
}

TEST(Fallback, AtParanoid2CountsUserSpaceAndSaysSo) {
  FakeKernel kernel({.paranoid = 2});
  const Reading reading = measure_mixed_work(kernel, kDefaultEvents);
  EXPECT_TRUE(reads(reading, "cycles", 3000, Source::kHardware, Scope::kUser));
  EXPECT_TRUE(reads(reading, "page-faults", 7, Source::kSoftware, Scope::kUser));
  EXPECT_TRUE(reads(reading, "task-clock", 1010, Source::kSoftware, Scope::kAll));
  EXPECT_TRUE(reads(reading, "ipc", 2, Source::kHardware, Scope::kUser));
  EXPECT_TRUE(contains(note_of(reading, "cycles"), "sysctl kernel.perf_event_paranoid=1"));
}

TEST(Fallback, AScopeThatWasAskedForIsNeverNarrowed) {
  FakeKernel kernel({.paranoid = 2});
  const Reading reading = measure_mixed_work(kernel, "cycles:k,instructions:uk,faults:k");
  EXPECT_TRUE(lacks(reading, "cycles:k", "(perf_event_paranoid is 2); count user space only"));
  EXPECT_TRUE(lacks(reading, "instructions:uk", "instructions:u"));
  EXPECT_TRUE(lacks(reading, "faults:k", "perf_event_paranoid=1"));
}

TEST(Fallback, ContextSwitchesInUserOnlyModeAreNotAFalseZero) {
  FakeKernel kernel({.paranoid = 2});
  const Reading reading = measure_mixed_work(kernel, "cs,cs:u,migrations,migrations:u");
  EXPECT_TRUE(reads(reading, "cs", 2, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "cs:u", 2, Source::kSoftware, Scope::kAll));
  EXPECT_TRUE(lacks(reading, "migrations", "perf_event_paranoid=1"));
  EXPECT_TRUE(lacks(reading, "migrations:u", "drop :u"));
}

TEST(Fallback, ASoftwareEventSpelledAsTermsIsNotAFalseZeroEither) {
  FakeKernel kernel({.paranoid = 2});
  const Reading reading = measure_mixed_work(kernel, "software/config=3/");
  EXPECT_TRUE(reads(reading, "context-switches", 2, Source::kSoftware));
}

TEST(Fallback, AtParanoid3UsesUsageAndClocks) {
  FakeKernel kernel({.paranoid = 3});
  expect_usage_and_clocks(measure_mixed_work(kernel, kDefaultEvents),
                          "is 3); allow counting with: sysctl kernel.perf_event_paranoid=2");
}

TEST(Fallback, UnderSeccompUsesUsageAndClocks) {
  FakeKernel kernel({.paranoid = 2, .has_seccomp = true});
  expect_usage_and_clocks(measure_mixed_work(kernel, kDefaultEvents),
                          "seccomp filter; in a container add --cap-add PERFMON");
}

TEST(Fallback, InASandboxWithoutPerfEventsUsesUsageAndClocks) {
  for (const int error : {ENOSYS, ENODEV}) {
    FakeKernel kernel({.has_sysfs = false, .open_error = error});
    expect_usage_and_clocks(measure_mixed_work(kernel, kDefaultEvents), "has no perf_event_open");
  }
}

TEST(Fallback, UnderASecurityModuleUsesUsageAndClocks) {
  FakeKernel kernel({.open_error = EACCES});
  expect_usage_and_clocks(measure_mixed_work(kernel, kDefaultEvents), "SELinux or AppArmor");
}

TEST(Fallback, WhereEventsCannotBeEnabledUsesUsageAndClocks) {
  FakeKernel kernel({.enable_error = EPERM});
  expect_usage_and_clocks(measure_mixed_work(kernel, kDefaultEvents), "permit ioctl");
}

TEST(Fallback, TellsMinorFaultsFromMajorOnes) {
  FakeKernel kernel({.paranoid = 3});
  const Reading reading = measure_mixed_work(kernel, "minor-faults,major-faults,page-faults:u");
  EXPECT_TRUE(reads(reading, "minor-faults", 10, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "major-faults", 0, Source::kSoftware));
  EXPECT_TRUE(lacks(reading, "page-faults:u", "perf_event_paranoid"));
}

TEST(Fallback, ThatFailsTooGivesNoValue) {
  FakeKernel kernel({.paranoid = 3});
  const Reading reading =
      kernel.open_group(kDefaultEvents).measure([&] { kernel.has_usage = false; });
  EXPECT_TRUE(lacks(reading, "page-faults", "the fallback failed too"));
  EXPECT_TRUE(lacks(reading, "task-clock", "the fallback failed too"));
}

TEST(Fallback, IsNotAFalseZeroWhereUsageLeavesFaultsOut) {
  FakeKernel kernel({.has_sysfs = false, .open_error = ENODEV, .usage_has_faults = false});
  const Reading reading = measure_mixed_work(kernel, kDefaultEvents);
  EXPECT_TRUE(lacks(reading, "page-faults", "has no perf_event_open"));
  EXPECT_TRUE(reads(reading, "task-clock", 1010, Source::kSoftware));
}

TEST(Fallback, ForChildrenIsNotUsedWhereItWouldCountOlderThreads) {
  FakeKernel alone({.paranoid = 3});
  FakeKernel crowded({.paranoid = 3, .threads = 2});
  EXPECT_TRUE(reads(measure_mixed_work(alone, "faults", Flags::kChildren), "faults", 10,
                    Source::kSoftware));
  EXPECT_TRUE(lacks(measure_mixed_work(crowded, "faults", Flags::kChildren), "faults", "paranoid"));
}

TEST(Fallback, OneMissingEventNeverCostsTheOthers) {
  FakeKernel kernel;
  for (const char* events : {"rbad,r01,uncore/config=1/,r02", "r01,rbad,r02,uncore/config=1/"}) {
    const Reading reading = measure(kernel, events, 100ns);
    EXPECT_TRUE(lacks(reading, "rbad", "does not provide the event"));
    EXPECT_TRUE(lacks(reading, "uncore/config=1/", "cannot count one thread"));
    EXPECT_TRUE(reads(reading, "r01", 100, Source::kHardware));
    EXPECT_TRUE(reads(reading, "r02", 100, Source::kHardware));
  }
}

TEST(Fallback, RunningOutOfDescriptorsCostsOnlyTheLastEvents) {
  FakeKernel kernel({.descriptors = 3});
  const Reading reading = measure(kernel, kDefaultEvents, 100ns);
  EXPECT_TRUE(reads(reading, "cycles", 300, Source::kHardware));
  EXPECT_TRUE(lacks(reading, "instructions", "raise ulimit -n"));
}

TEST(Fallback, APmuHeldExclusivelyIsNamed) {
  FakeKernel kernel({.open_error = EBUSY});
  EXPECT_TRUE(lacks(measure(kernel, "cycles", 100ns), "cycles", "stop that profiler"));
}

TEST(Fallback, APmuWithoutFiltersStillCounts) {
  FakeKernel kernel({.has_filters = false});
  EXPECT_TRUE(reads(measure(kernel, "cycles,instructions", 100ns), "ipc", 2, Source::kHardware));
}

TEST(Estimates, AreGivenOnlyOnRequestAndMarked) {
  for (const char* events : {"cycles,instructions", "cycles,instructions,task-clock"}) {
    FakeKernel kernel({.pmus = {}});
    EXPECT_TRUE(lacks(measure(kernel, events, 1ms), "cycles", "no PMU"));
    const Reading reading = measure(kernel, events, 1ms, Flags::kEstimateCycles);
    EXPECT_EQ(reading.source("cycles"), Source::kEstimated);
    EXPECT_GT(number(reading, "cycles"), 0);
    EXPECT_TRUE(
        contains(note_of(reading, "cycles"), "probed clock speed: this machine has no PMU"));
    EXPECT_TRUE(lacks(reading, "instructions", "no PMU"));
    EXPECT_TRUE(lacks(reading, "ipc", "no PMU"));
  }
}

TEST(Estimates, FollowCpuTimeAndNotWallTime) {
  FakeKernel kernel({.pmus = {}});
  Group group = kernel.open_group("cycles", Flags::kEstimateCycles);
  EXPECT_TRUE(reads(group.measure([&] { kernel.sleep(1s); }), "cycles", 0, Source::kEstimated));
}

TEST(Estimates, NeverReplaceACountNorClaimAScope) {
  FakeKernel with_pmu;
  FakeKernel without({.pmus = {}});
  EXPECT_TRUE(reads(measure(with_pmu, "cycles", 100ns, Flags::kEstimateCycles), "cycles", 300,
                    Source::kHardware));
  EXPECT_TRUE(lacks(measure(without, "cycles:u", 100ns, Flags::kEstimateCycles), "cycles", "PMU"));
}

}  // namespace
}  // namespace counters::test
