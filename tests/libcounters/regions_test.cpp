// Regions: exact totals on the simulated kernel, then threads and forks on the real one. The
// process has one set of regions, so each test uses names of its own.
#include <atomic>
#include <latch>
#include <stdexcept>
#include <thread>

#include "expectations.hpp"
#include "libcounters/regions/thread_regions.hpp"
#include "real_work.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

RegionTotal total_in(const std::vector<RegionTotal>& totals, std::string_view path) {
  for (const RegionTotal& total : totals) {
    if (total.path == path) return total;
  }
  throw std::out_of_range("no region " + std::string(path));
}

std::vector<RegionTotal> all_regions() {
  std::vector<RegionTotal> totals;
  for_each_region([&](const RegionTotal& total) { totals.push_back(total); });
  return totals;
}

RegionTotal region(std::string_view path) { return total_in(all_regions(), path); }

void run_in(detail::ThreadRegions& regions, std::string_view name, FakeKernel& kernel,
            Nanoseconds time) {
  ASSERT_TRUE(regions.begin(name));
  kernel.run(time);
  ASSERT_TRUE(regions.end(name));
}

TEST(SimulatedRegions, NestAndAccumulateByPath) {
  FakeKernel kernel({.allows_user_reads = true});
  detail::ThreadRegions regions("cycles", Flags::kNone, kernel);
  kernel.make_reading_free();
  for (int call = 0; call < 2; ++call) {
    regions.begin("outer");
    kernel.run(1000ns);
    run_in(regions, "inner", kernel, 100ns);
    run_in(regions, "inner", kernel, 100ns);
    regions.end("outer");
    run_in(regions, "inner", kernel, 10ns);
  }
  const std::vector<RegionTotal> totals = regions.totals();
  EXPECT_EQ(totals.size(), 3U);
  EXPECT_TRUE(reads(total_in(totals, "outer").reading, "cycles", 7200, Source::kHardware));
  EXPECT_TRUE(reads(total_in(totals, "outer/inner").reading, "cycles", 1200, Source::kHardware));
  EXPECT_TRUE(reads(total_in(totals, "inner").reading, "cycles", 60, Source::kHardware));
  EXPECT_EQ(total_in(totals, "outer/inner").calls, 4U);
}

TEST(SimulatedRegions, SubtractTheOverheadOfEachCall) {
  FakeKernel kernel;
  detail::ThreadRegions regions("cycles", Flags::kSubtractOverhead, kernel);
  for (int call = 0; call < 5; ++call) run_in(regions, "work", kernel, 10ns);
  EXPECT_TRUE(reads(regions.totals().at(0).reading, "cycles", 150, Source::kHardware));
}

TEST(SimulatedRegions, ScaleShortCallsThatTookTurnsOnTheCounters) {
  FakeKernel kernel({.pmus = {{.counters = 1}}});
  detail::ThreadRegions regions("cycles,instructions", Flags::kNone, kernel);
  kernel.make_reading_free();
  for (int call = 0; call < 40; ++call) run_in(regions, "work", kernel, 100us);
  EXPECT_TRUE(reads(regions.totals().at(0).reading, "cycles", 12e6, Source::kScaled));
}

TEST(ProcessRegions, AddUpLivingAndEndedThreads) {
  const auto work = [] {
    const Region scope("threads");
    touch_pages();
  };
  const Region unrelated("on-the-main-thread");
  std::thread(work).join();
  std::latch has_worked(1);
  std::latch was_seen(1);
  std::thread living([&] {
    work();
    work();
    has_worked.count_down();
    was_seen.wait();
  });
  has_worked.wait();
  const std::vector<RegionTotal> while_living = all_regions();
  was_seen.count_down();
  living.join();
  for (const RegionTotal& total : {total_in(while_living, "threads"), region("threads")}) {
    EXPECT_EQ(total.calls, 3U);
    EXPECT_EQ(total.threads, 2U);
    EXPECT_TRUE(between(total.reading, "page-faults", 3 * kPages, 3 * kPages + kStrayFaults));
  }
}

TEST(ProcessRegions, LoseNoCallWhileAnotherThreadReports) {
  std::atomic<int> working = 4;
  std::vector<std::thread> threads(working);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int call = 0; call < 1000; ++call) const Region scope("busy");
      --working;
    });
  }
  while (working > 0) regions_json();
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(region("busy").calls, 4000U);
  EXPECT_EQ(region("busy").threads, 4U);
}

TEST(ProcessRegions, ThatAreOpenHaveNoValuesAndEndOnlyByTheirOwnNameAndThread) {
  ASSERT_TRUE(begin_region("open"));
  EXPECT_FALSE(end_region("another"));
  std::thread([] { EXPECT_FALSE(end_region("open")); }).join();
  EXPECT_EQ(region("open").open, 1U);
  EXPECT_TRUE(lacks(region("open").reading, "wall-time", "no call of the region has ended"));
  EXPECT_TRUE(contains(regions_text(), "open: 0 calls on 1 thread, and 1 call still open"));
  EXPECT_TRUE(end_region("open"));
  EXPECT_FALSE(end_region("open"));
  EXPECT_EQ(region("open").calls, 1U);
}

void recurse(int depth) {
  const Region scope("deep");
  if (depth > 1) recurse(depth - 1);
}

TEST(ProcessRegions, NestedTooDeeplyAreReportedAsDropped) {
  recurse(70);
  EXPECT_EQ(region("deep").calls, 1U);
  EXPECT_EQ(region("deep").open, 0U);
  EXPECT_TRUE(contains(regions_json(), R"("dropped":6)"));
}

TEST(ProcessRegions, WithASlashInTheNameShareThePathOfANestedOne) {
  { const Region flat("slash/inner"); }
  {
    const Region outer("slash");
    const Region inner("inner");
  }
  EXPECT_EQ(region("slash/inner").calls, 2U);
  EXPECT_EQ(region("slash/inner").threads, 1U);
}

TEST(ProcessRegions, StartAfreshInAForkedChild) {
  {
    const Region across("across-fork");
    EXPECT_TRUE(holds_in_child([] {
      if (end_region("across-fork") || !all_regions().empty()) return false;
      begin_region("child");
      touch_pages();
      end_region("child");
      return bool{between(region("child").reading, "page-faults", kPages, kPages + kStrayFaults)};
    }));
  }
  EXPECT_EQ(region("across-fork").calls, 1U);
  EXPECT_TRUE(between(region("across-fork").reading, "page-faults", 0, kPages / 2.0));
}

TEST(ProcessRegions, CannotBeConfiguredWronglyOrLate) {
  EXPECT_TRUE(refuses([] { configure_regions("cylces"); }, ErrorCode::kUnknownEvent, "cycles"));
  { const Region first("before-configuring"); }
  EXPECT_TRUE(refuses([] { configure_regions("cs"); }, ErrorCode::kInvalidArgument, "before"));
}

}  // namespace
}  // namespace counters::test
