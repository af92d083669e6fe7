// Spans, their overhead and their owner, on the simulated kernel.
#include <cerrno>
#include <stdexcept>
#include <thread>

#include "expectations.hpp"
#include "real_work.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

/// Runs with read() and with user reads.
class Spans : public testing::TestWithParam<bool> {
 protected:
  FakeKernel kernel_{{.allows_user_reads = GetParam()}};
  Group group_ = kernel_.open_group(kDefaultEvents);
};

INSTANTIATE_TEST_SUITE_P(Simulated, Spans, testing::Bool(),
                         [](const auto& test) { return test.param ? "Registers" : "Read"; });

TEST_P(Spans, OnlyTheActiveOnesCount) {
  kernel_.run(1ms);
  group_.start();
  kernel_.fault(100);
  group_.pause();
  kernel_.fault(5000);
  kernel_.sleep(1s);
  group_.resume();
  kernel_.fault(20);
  group_.stop();
  kernel_.run(1ms);
  const Reading reading = group_.reading();
  EXPECT_TRUE(reads(reading, "cycles", 360, Source::kHardware));
  EXPECT_TRUE(reads(reading, "page-faults", 120, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "task-clock", 120, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "wall-time", 120, Source::kSoftware));
  EXPECT_EQ(reading.spans(), 2U);
}

TEST_P(Spans, StartForgetsEarlierOnesButNotTheirReadings) {
  const Reading first = measure(kernel_, group_, 100ns);
  const Reading second = measure(kernel_, group_, 10ns);
  EXPECT_TRUE(reads(first, "cycles", 300, Source::kHardware));
  EXPECT_TRUE(reads(second, "cycles", 30, Source::kHardware));
  EXPECT_EQ(second.spans(), 1U);
}

TEST_P(Spans, RepeatedResumesStopsAndReadingsAddNothing) {
  for (int span = 1; span <= 3; ++span) {
    group_.resume();
    kernel_.run(10ns);
    group_.resume();
    kernel_.run(10ns);
    group_.pause();
    kernel_.run(1us);
    group_.stop();
    EXPECT_TRUE(reads(group_.reading(), "cycles", 60 * span, Source::kHardware));
    EXPECT_TRUE(reads(group_.reading(), "cycles", 60 * span, Source::kHardware));
  }
}

TEST_P(Spans, HaveNoValuesUntilOneHasEnded) {
  group_.stop();
  EXPECT_TRUE(lacks(group_.reading(), "wall-time", "call start and stop first"));
  group_.start();
  EXPECT_TRUE(lacks(group_.reading(), "cycles", "call stop first"));
}

TEST_P(Spans, EndWhenTheMeasuredCallThrows) {
  const auto fail = [&] {
    kernel_.run(10ns);
    throw std::range_error("from the work");
  };
  EXPECT_THROW(group_.measure(fail), std::range_error);
  kernel_.run(1us);
  EXPECT_TRUE(reads(group_.reading(), "cycles", 30, Source::kHardware));
}

TEST_P(Spans, SurviveAMoveOfTheGroupWhichReleasesEverythingOnce) {
  group_.start();
  {
    Group moved = std::move(group_);
    kernel_.run(10ns);
    moved.stop();
    EXPECT_TRUE(reads(moved.reading(), "cycles", 30, Source::kHardware));
  }
  EXPECT_TRUE(kernel_.open_events().empty());
  EXPECT_EQ(kernel_.mapped_pages, 0);
}

TEST_P(Spans, OnAnotherThreadGiveAClearErrorAndReadNothing) {
  std::thread([&] { measure(kernel_, group_, 10ns); }).join();
  EXPECT_EQ(kernel_.reads + kernel_.register_reads, 0);
  EXPECT_TRUE(lacks(group_.reading(), "cycles", "a thread that did not open it"));
  EXPECT_TRUE(reads(measure(kernel_, group_, 10ns), "cycles", 30, Source::kHardware));
}

TEST_P(Spans, StoppedByAnotherThreadGiveAClearError) {
  group_.start();
  std::thread([&] { group_.stop(); }).join();
  group_.stop();
  EXPECT_TRUE(lacks(group_.reading(), "page-faults", "a thread that did not open it"));
}

TEST_P(Spans, AfterAForkGiveAClearErrorAndTouchNoPage) {
  const int mapped = kernel_.mapped_pages;
  group_.start();
  EXPECT_TRUE(holds_in_child([&] {
    kernel_.reads = kernel_.register_reads = 0;
    group_.stop();
    const Reading reading = measure(kernel_, group_, 10ns);
    { const Group closed = std::move(group_); }
    return lacks(reading, "cycles", "opened before a fork") &&
           kernel_.reads + kernel_.register_reads == 0 && kernel_.mapped_pages == mapped;
  }));
  kernel_.run(10ns);
  group_.stop();
  EXPECT_TRUE(reads(group_.reading(), "cycles", 30, Source::kHardware));
}

TEST(FailedReads, GiveAReasonAndSpoilOnlyTheirOwnSpan) {
  // An error; a group that the kernel has put in its error state; a short read.
  for (const long result : {-long{EIO}, 0L, 8L}) {
    FakeKernel kernel;
    Group group = kernel.open_group("cycles,instructions");
    kernel.failing_reads = 1;
    kernel.failed_read = result;
    EXPECT_TRUE(lacks(measure(kernel, group, 10ns), "cycles", "reading it failed"));
    EXPECT_TRUE(reads(measure(kernel, group, 10ns), "cycles", 30, Source::kHardware));
  }
}

TEST(FailedReads, AreRetriedForAWhileDuringAChildsTeardown) {
  FakeKernel kernel;
  Group group = kernel.open_group("cycles,instructions", Flags::kChildren);
  EXPECT_TRUE(kernel.open_events().at(1).inherit);
  kernel.failed_read = -ECHILD;
  kernel.failing_reads = 3;
  EXPECT_TRUE(reads(measure(kernel, group, 10ns), "cycles", 30, Source::kHardware));
  kernel.failing_reads = 1'000'000;
  EXPECT_TRUE(lacks(measure(kernel, group, 10ns), "cycles", "reading it failed"));
}

TEST(Overhead, IsWhatAnEmptySpanReadsAndIsIncludedByDefault) {
  FakeKernel kernel({.keeps_costs = true});  // A read() takes 1,000 ns, 100 of them in user space.
  Group group = kernel.open_group("cycles,instructions:u");
  EXPECT_TRUE(reads(group.overhead(), "cycles", 3000, Source::kHardware));
  EXPECT_TRUE(reads(group.overhead(), "instructions", 600, Source::kHardware, Scope::kUser));
  EXPECT_TRUE(reads(measure(kernel, group, 10ns), "cycles", 3030, Source::kHardware));
}

TEST(Overhead, IsSubtractedOnceForEachSpanOnRequest) {
  for (const bool allows_user_reads : {false, true}) {
    FakeKernel kernel({.allows_user_reads = allows_user_reads, .keeps_costs = true});
    Group group = kernel.open_group(kDefaultEvents, Flags::kSubtractOverhead);
    for (int span = 0; span < 3; ++span) {
      group.resume();
      kernel.run(10ns);
      group.pause();
    }
    const Reading reading = group.reading();
    EXPECT_TRUE(reads(reading, "cycles", 90, Source::kHardware));
    EXPECT_TRUE(reads(reading, "task-clock", 30, Source::kSoftware));
    EXPECT_TRUE(reads(reading, "wall-time", 30, Source::kSoftware));
    EXPECT_GT(reading[0].raw, 90U);
    EXPECT_TRUE(contains(reading.text(), "(less the cost of measuring)"));
  }
}

TEST(Overhead, NeverMakesAValueNegative) {
  FakeKernel kernel;  // Reading is free after the open, so the span is cheaper than an empty one.
  const Reading reading = measure(kernel, "cycles,instructions", 10ns, Flags::kSubtractOverhead);
  EXPECT_TRUE(reads(reading, "cycles", 0, Source::kHardware));
  EXPECT_TRUE(lacks(reading, "ipc", "no cycles"));
}

TEST(Overhead, ThatCouldNotBeMeasuredIsSaidToBeIncluded) {
  FakeKernel kernel({.held_counters = 4});
  Group group = kernel.open_group("cycles", Flags::kSubtractOverhead);
  kernel.machine.held_counters = 0;
  kernel.reschedule();
  EXPECT_TRUE(contains(measure(kernel, group, 10ns).text(), "cycles: the overhead is included"));
}

}  // namespace
}  // namespace counters::test
