#include "expectations.hpp"
#include "libcounters/counting/access.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

class CountingAProcess : public testing::Test {
 protected:
  /// The process uses 10 ms and 50 faults after its exec, of which the counters see `counted`.
  Reading execute(ProcessCounter& counter, std::size_t pass, Nanoseconds counted = 10ms) {
    counter.attach(1234, pass);
    kernel_.run(3ms);
    if (counted > 0ns) kernel_.exec();
    kernel_.fault(48);  // Each takes a nanosecond.
    kernel_.run(std::max<Nanoseconds>(counted - 48ns, 0ns));
    return counter.detach({.wall_time = 11ms, .cpu_time = 10ms, .minor_faults = 50});
  }

  ProcessCounter open(std::string_view events) {
    ProcessCounter counter = detail::Access::open_process_counter(events, kernel_);
    kernel_.make_reading_free();
    return counter;
  }

  FakeKernel kernel_;
};

TEST_F(CountingAProcess, BeginsAtItsExec) {
  ProcessCounter counter = open(kDefaultEvents);
  const Reading reading = execute(counter, 0);
  EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kHardware));
  EXPECT_TRUE(reads(reading, "page-faults", 48, Source::kSoftware));
  EXPECT_TRUE(reads(reading, "wall-time", 11e6, Source::kSoftware));
  EXPECT_FALSE(counter.lost_counters());
}

TEST_F(CountingAProcess, MoreEventsThanCountersTakePassesAndAreNotScaled) {
  ProcessCounter counter = open("r01,r02,r03,r04,instructions,cycles,task-clock");
  ASSERT_EQ(counter.passes(), 2U);
  const Reading first = execute(counter, 0);
  const Reading second = execute(counter, 1);
  EXPECT_TRUE(reads(first, "ipc", 2, Source::kHardware));
  EXPECT_TRUE(lacks(first, "r04", "another pass"));
  EXPECT_TRUE(reads(second, "r04", 10e6, Source::kHardware));
  EXPECT_TRUE(reads(second, "task-clock", 10e6, Source::kSoftware));
}

TEST_F(CountingAProcess, AnEventOfAnotherPmuTakesNoPassOfItsOwn) {
  ProcessCounter counter = open("msr/tsc/,cycles,instructions");
  ASSERT_EQ(counter.passes(), 1U);
  const Reading reading = execute(counter, 0);
  EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kHardware));
  EXPECT_TRUE(reads(reading, "msr/tsc/", 20e6, Source::kHardware));
}

TEST_F(CountingAProcess, CountersThatMissedTheWorkGiveNoLowFigure) {
  ProcessCounter counter = open(kDefaultEvents);
  for (const Nanoseconds counted : {0ms, 1ms, 8ms}) {
    const Reading reading = execute(counter, 0, counted);
    EXPECT_TRUE(counter.lost_counters());
    EXPECT_TRUE(lacks(reading, "instructions", "set-uid"));
    EXPECT_TRUE(reads(reading, "page-faults", 50, Source::kSoftware));
    EXPECT_TRUE(reads(reading, "task-clock", 10e6, Source::kSoftware));
  }
}

TEST_F(CountingAProcess, TimeSpentFreeingMemoryAtExitIsNoLoss) {
  ProcessCounter counter = open(kDefaultEvents);
  counter.attach(1234);
  kernel_.exec();
  kernel_.fault(17'000);
  kernel_.run(20ms);
  counter.detach({.cpu_time = 45ms,
                  .minor_faults = 17'010,
                  .context_switches = 20,
                  .max_rss_bytes = 64 << 20});
  EXPECT_FALSE(counter.lost_counters());
}

TEST_F(CountingAProcess, ThatMayNotBeWatchedFallsBack) {
  ProcessCounter counter = open(kDefaultEvents);
  kernel_.machine.open_error = EACCES;
  const Reading reading = execute(counter, 0);
  EXPECT_TRUE(lacks(reading, "cycles", "your own user"));
  EXPECT_TRUE(reads(reading, "page-faults", 50, Source::kSoftware));
  EXPECT_TRUE(refuses([&] { counter.detach({}); }, ErrorCode::kInvalidArgument, "attach"));
}

}  // namespace
}  // namespace counters::test
