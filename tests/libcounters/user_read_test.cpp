// Reading counters from mapped pages and registers, without a system call.
#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace counters::test {
namespace {

constexpr std::string_view kPair = "cycles,instructions";

testing::AssertionResult is_exact(const Reading& reading, Nanoseconds time) {
  const auto ns = static_cast<double>(time.count());
  return verdict(reads(reading, "cycles", 3 * ns, Source::kHardware) &&
                     reads(reading, "instructions", 6 * ns, Source::kHardware),
                 reading.text());
}

testing::AssertionResult counts_by_system_call(const FakeMachine& machine,
                                               Flags flags = Flags::kNone) {
  FakeKernel kernel(machine);
  Group group = kernel.open_group(kPair, flags);
  const Reading reading = measure(kernel, group, 1us);
  return verdict(is_exact(reading, 1us) && !group.uses_user_reads() && kernel.register_reads == 0 &&
                     kernel.forbidden_register_reads == 0 && kernel.mapped_pages == 0,
                 reading.text());
}

/// Another user takes every counter for 2 of 10 ms.
Reading measure_with_a_gap(FakeKernel& kernel, Group& group) {
  return group.measure([&] {
    for (const int held : {0, 4, 0}) {
      kernel.machine.held_counters = held;
      kernel.reschedule();
      kernel.run(held > 0 ? 2ms : 4ms);
    }
  });
}

TEST(UserReads, NeedNoSystemCallForGroupsOfAnySize) {
  std::string events = "cycles";
  for (int size = 1; size <= 8; events += ",r0" + std::to_string(size++)) {
    FakeKernel kernel({.pmus = {{.counters = 8}}, .allows_user_reads = true});
    Group group = kernel.open_group(events);
    const Reading reading = measure(kernel, group, 1us);
    EXPECT_TRUE(group.uses_user_reads());
    EXPECT_EQ(kernel.reads, 0);
    EXPECT_TRUE(reads(reading, "cycles", 3000, Source::kHardware));
    for (int i = 1; i < size; ++i) EXPECT_EQ(reading[i].value, 1000) << events;
  }
}

TEST(UserReads, ExtendTheSignOfNarrowCountersAndIgnoreTheBitsAbove) {
  for (const std::uint16_t width : std::initializer_list<std::uint16_t>{32, 40, 48, 64}) {
    // The register stays negative; passes zero; and is reloaded until the total passes 2^32.
    for (const Nanoseconds time : std::initializer_list<Nanoseconds>{1us, 500us, 2s}) {
      FakeKernel kernel({.allows_user_reads = true, .counter_width = width});
      Group group = kernel.open_group(kPair);
      kernel.reschedule();
      EXPECT_TRUE(is_exact(measure(kernel, group, time), time)) << width << " bits";
      EXPECT_EQ(kernel.reads, 0);
    }
  }
}

TEST(UserReads, StartOverWhenTheKernelRewritesAPage) {
  for (int interrupted = 1; interrupted <= 4; ++interrupted) {
    FakeKernel kernel({.allows_user_reads = true});
    Group group = kernel.open_group(kPair);
    kernel.run(5us);
    kernel.on_register_read = [&] {
      if (kernel.register_reads == interrupted) kernel.reschedule();
    };
    EXPECT_TRUE(is_exact(measure(kernel, group, 1us), 1us)) << "at read " << interrupted;
    EXPECT_GT(kernel.register_reads, 4);
    EXPECT_EQ(kernel.reads, 0);
  }
}

TEST(UserReads, GiveWayToReadWhileTheIndexIsZero) {
  for (const bool starts_off_the_counters : {true, false}) {
    FakeKernel kernel({.allows_user_reads = true});
    Group group = kernel.open_group(kPair);
    const auto hold = [&](bool is_held) {
      kernel.machine.held_counters = is_held ? 4 : 0;
      kernel.reschedule();
    };
    hold(starts_off_the_counters);
    const Reading reading = group.measure([&] {
      kernel.run(100us);
      hold(!starts_off_the_counters);
      kernel.run(100us);
    });
    EXPECT_TRUE(reads(reading, "cycles", 600e3, Source::kScaled));
    EXPECT_TRUE(reads(reading, "wall-time", 200e3, Source::kSoftware));
    EXPECT_EQ(kernel.reads, 1);
    EXPECT_EQ(kernel.forbidden_register_reads, 0);
  }
}

TEST(UserReads, ScaleByThePagesClock) {
  for (const PageClock clock : {PageClock::kSinceUpdate, PageClock::kFull, PageClock::kShort}) {
    FakeKernel kernel({.allows_user_reads = true, .page_clock = clock});
    Group group = kernel.open_group(kPair);
    kernel.run(300us);
    const Reading reading = measure_with_a_gap(kernel, group);
    EXPECT_TRUE(reads(reading, "cycles", 30e6, Source::kScaled));
    EXPECT_TRUE(reads(reading, "wall-time", 10e6, Source::kSoftware));
    EXPECT_EQ(reading[0].enabled, 10ms);
    EXPECT_EQ(reading[0].running, 8ms);
    EXPECT_EQ(kernel.reads, 0);
  }
}

TEST(UserReads, KeepWallTimeAcrossASleepLongerThanTheTimer) {
  for (const PageClock clock : {PageClock::kNone, PageClock::kFull, PageClock::kShort}) {
    FakeKernel kernel({.allows_user_reads = true, .page_clock = clock});
    const Reading reading = kernel.open_group(kPair).measure([&] {
      kernel.run(1us);
      kernel.sleep(10s);
    });
    EXPECT_TRUE(is_exact(reading, 1us));
    EXPECT_TRUE(reads(reading, "wall-time", 10e9 + 1000, Source::kSoftware));
  }
}

TEST(UserReads, WithoutAClockAreExactOrAbsentAndThenUseRead) {
  FakeKernel kernel({.allows_user_reads = true, .page_clock = PageClock::kNone});
  Group group = kernel.open_group(kPair);
  EXPECT_TRUE(is_exact(measure(kernel, group, 1us), 1us));
  EXPECT_EQ(kernel.reads, 0);
  EXPECT_TRUE(lacks(measure_with_a_gap(kernel, group), "cycles", "measure again"));
  EXPECT_TRUE(reads(measure_with_a_gap(kernel, group), "cycles", 30e6, Source::kScaled));
}

TEST(UserReads, StopWhenTheyAreRevoked) {
  FakeKernel kernel({.allows_user_reads = true});
  Group group = kernel.open_group(kPair);
  const Reading reading = group.measure([&] {
    kernel.run(1us);
    kernel.machine.allows_user_reads = false;
    kernel.reschedule();
  });
  EXPECT_TRUE(is_exact(reading, 1us));
  EXPECT_EQ(kernel.forbidden_register_reads, 0);
}

TEST(UserReads, AreNotUsedWhereForbiddenOrUnmappable) {
  EXPECT_TRUE(counts_by_system_call({.allows_user_reads = false}));
  EXPECT_TRUE(counts_by_system_call({.allows_user_reads = true, .allows_mapping = false}));
}

TEST(UserReads, AreNotUsedWhereAHypervisorMakesThemSlower) {
  EXPECT_TRUE(counts_by_system_call({.allows_user_reads = true, .register_cost = 2us}));
}

TEST(UserReads, AreNotUsedForChildrenOrAgainstTheCallersWish) {
  EXPECT_TRUE(counts_by_system_call({.allows_user_reads = true}, Flags::kChildren));
  EXPECT_TRUE(counts_by_system_call({.allows_user_reads = true}, Flags::kNoUserReads));
}

TEST(UserReads, AreKeptBesideAnEventOfAnotherPmu) {
  FakeKernel kernel({.allows_user_reads = true, .keeps_costs = true});
  Group group = kernel.open_group("msr/tsc/,cycles,instructions");
  EXPECT_TRUE(group.uses_user_reads());
  const Reading reading = measure(kernel, group, 100us);
  EXPECT_TRUE(between(reading, "cycles", 300'000, 300'100)) << "the msr's read() is in the span";
  EXPECT_TRUE(between(reading, "msr/tsc/", 200'000, 205'000));
}

TEST(UserReads, AddUpTheSameWhetherOrNotTheKernelTouchesThePages) {
  for (const std::uint16_t width : std::array<std::uint16_t, 3>{32, 48, 64}) {
    FakeKernel kernel({.allows_user_reads = true, .counter_width = width});
    Group group = kernel.open_group(kPair);
    for (int span = 0; span < 100; ++span) {
      group.resume();
      kernel.run(37us);  // The registers pass zero in some of these, and some meet a tick.
      if (span % 7 == 0) kernel.reschedule();
      group.pause();
      kernel.run(1us);
    }
    EXPECT_TRUE(is_exact(group.reading(), 3700us));
    EXPECT_EQ(group.reading().find("cycles")->running, 3700us);
    EXPECT_TRUE(reads(group.reading(), "wall-time", 3.7e6, Source::kSoftware));
  }
}

TEST(UserReads, GiveTheSameReadingOfAShortSpanAsReadDoes) {
  const auto readings_with = [](Flags flags) {
    constexpr FakeEvent kRare{PERF_TYPE_RAW, 1};
    FakeKernel kernel({.rare = {kRare}, .allows_user_reads = true});
    Group group = kernel.open_group("instructions,cycles,r01", flags);
    const auto work = [&] {
      kernel.run(50us);
      kernel.cause(kRare, 5);
    };
    std::string all = group.reading().json();
    all += group.measure(work).json();
    all += group.reading().json();
    group.resume();
    all += group.reading().json();
    kernel.run(7us);
    group.pause();
    all += group.reading().json();
    all += measure(kernel, group, 2us).json();  // Without the rare event.
    return all + group.measure(work).json();
  };
  EXPECT_EQ(readings_with(Flags::kNone), readings_with(Flags::kNoUserReads));
}

TEST(UserReads, OnArmAreAskedForEventByEvent) {
  for (const bool is_allowed : {true, false}) {
    FakeKernel kernel({.pmus = {{"armv8_pmuv3", 8, {0, 1, 2, 3}}},
                       .is_arm = true,
                       .allows_user_reads = is_allowed,
                       .counter_width = 32});
    Group group = kernel.open_group(kPair);
    EXPECT_EQ(kernel.open_events().at(0).config1, is_allowed ? 2U : 0U);
    EXPECT_EQ(group.uses_user_reads(), is_allowed);
    EXPECT_TRUE(is_exact(measure(kernel, group, 1s), 1s));
  }
}

TEST(UserReads, LeaveSoftwareEventsOutsideTheHardwareSpan) {
  FakeKernel kernel({.allows_user_reads = true, .keeps_costs = true});
  Group group = kernel.open_group(kDefaultEvents);
  const double cycles_of_one_read = 3.0 * static_cast<double>(kernel.machine.read_cost.count());
  EXPECT_TRUE(between(group.measure([] {}), "cycles", 1, cycles_of_one_read / 10));
}

}  // namespace
}  // namespace counters::test
