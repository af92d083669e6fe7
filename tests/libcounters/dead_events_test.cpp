// Events that open and run but never count, and how they differ from events that are truly 0.
#include "expectations.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/regions/thread_regions.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

constexpr FakeEvent kCacheMisses{PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES};
constexpr FakeEvent kAssists{PERF_TYPE_RAW, 0x02c1};
constexpr std::string_view kDead = "may be dead";

TEST(DeadEvents, OneThatAHypervisorFiltersHasAReasonAndCostsNoOther) {
  for (const bool allows_user_reads : {false, true}) {
    FakeKernel kernel({.filtered = {kCacheMisses}, .allows_user_reads = allows_user_reads});
    const Reading reading = measure(kernel, "cache-misses,cycles,branches", 1ms);
    EXPECT_TRUE(lacks(reading, "cache-misses", kDead));
    EXPECT_TRUE(reads(reading, "cycles", 3e6, Source::kHardware));
    EXPECT_TRUE(reads(reading, "branches", 1e6, Source::kHardware));
  }
}

TEST(DeadEvents, OneThatNeedsPebsHasAReason) {
  FakeKernel kernel;
  EXPECT_TRUE(lacks(measure(kernel, "mem-loads", 1ms), "mem-loads", "PEBS"));
}

TEST(DeadEvents, OneThatCountsWhenProvokedIsTrulyZero) {
  FakeKernel kernel({.rare = {kCacheMisses}});
  EXPECT_TRUE(reads(measure(kernel, "cache-misses", 1ms), "cache-misses", 0, Source::kHardware));
  EXPECT_EQ(kernel.provocations, 1);
}

TEST(DeadEvents, AProvocationThatOtherGroupsCrowdOutIsRepeated) {
  FakeKernel kernel({.pmus = {{.counters = 1}}, .rare = {kCacheMisses}});
  const Group crowd = kernel.open_group("branches,branch-misses");
  Group group = kernel.open_group("cache-misses");
  EXPECT_TRUE(reads(measure(kernel, group, 30ms), "cache-misses", 0, Source::kScaled));
}

TEST(DeadEvents, CommonEventsNeedNoProvocation) {
  FakeKernel kernel;
  kernel.open_group("cycles,instructions,branches,page-faults");
  EXPECT_EQ(kernel.provocations, 0);
}

TEST(DeadEvents, OneThatCannotBeProvokedIsBelievedOnceItHasCounted) {
  FakeKernel kernel({.exotic = {kAssists}, .allows_user_reads = true});
  Group group = kernel.open_group("r02c1", Flags::kSubtractOverhead);
  EXPECT_TRUE(lacks(measure(kernel, group, 1us), "r02c1", kDead));
  const Reading counted = group.measure([&] {
    kernel.run(1us);
    kernel.cause(kAssists, 3);
  });
  EXPECT_TRUE(reads(counted, "r02c1", 3, Source::kHardware));
  EXPECT_EQ(note_of(counted, "r02c1"), "");
  EXPECT_FALSE(counted[0].is_doubtful_zero);
  EXPECT_TRUE(reads(measure(kernel, group, 1us), "r02c1", 0, Source::kHardware));
}

TEST(DeadEvents, ACountOnOneThreadVouchesForTheZeroOfAnother) {
  FakeKernel kernel({.exotic = {kAssists}});
  const Reading zero = measure(kernel, "r02c1", 1ms);
  const Reading three = kernel.open_group("r02c1").measure([&] {
    kernel.run(1us);
    kernel.cause(kAssists, 3);
  });
  EXPECT_TRUE(reads(zero + three, "r02c1", 3, Source::kHardware));
  EXPECT_TRUE(reads(three + zero, "r02c1", 3, Source::kHardware));
  EXPECT_TRUE(lacks(zero + zero, "r02c1", kDead));
  EXPECT_TRUE(contains(zero.json(), R"("doubtful_zero":true)"));
  const Reading unmeasured = kernel.open_group("r02c1").reading();
  EXPECT_TRUE(lacks(zero + unmeasured + three, "r02c1", "nothing was measured"));
  EXPECT_TRUE(lacks(unmeasured + zero + three, "r02c1", "nothing was measured"));
}

TEST(DeadEvents, ACountInOneRegionVouchesForTheZeroOfAnother) {
  FakeKernel kernel({.filtered = {kCacheMisses}, .exotic = {kAssists}});
  detail::ThreadRegions regions("r02c1,cache-misses", Flags::kNone, kernel);
  regions.end(regions.begin("without"));
  regions.begin("with");
  kernel.cause(kAssists, 1);
  regions.end("with");
  const Reading without = regions.totals().front().reading;
  EXPECT_TRUE(reads(without, "r02c1", 0, Source::kHardware));
  EXPECT_TRUE(lacks(without, "cache-misses", kDead));
}

TEST(DeadEvents, AreToldApartInAProcessToo) {
  FakeKernel kernel({.filtered = {kCacheMisses}, .rare = {kAssists}});
  ProcessCounter counter = detail::Access::open_process_counter("cache-misses,r02c1", kernel);
  counter.attach(1234);
  kernel.exec();
  kernel.run(10ms);
  const Reading reading = counter.detach({.wall_time = 10ms, .cpu_time = 10ms});
  EXPECT_TRUE(lacks(reading, "cache-misses", kDead));
  EXPECT_TRUE(reads(reading, "r02c1", 0, Source::kHardware));
}

}  // namespace
}  // namespace counters::test
