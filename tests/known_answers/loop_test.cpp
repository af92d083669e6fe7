// Instructions, cycles and IPC of one span.
#include <memory>

#include "counters/counters.h"
#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

using counters::Flags;
using counters::Group;
using counters::Reading;
using counters::Source;

class Loop : public PmuTest {};

// Only a process's first span can contain the dynamic linker's work, so this is also run alone.
TEST_F(Loop, TheFirstSpanIsLikeTheSecond) {
  Group group(kUserEvents);
  const double first = value_of(count_loop(group, 1'000), "instructions");
  EXPECT_THAT(first, is_count(value_of(count_loop(group, 1'000), "instructions")));
}

TEST_F(Loop, EachTurnAddsTwoInstructions) {
  for (const Flags flags : {Flags::kNone, Flags::kNoUserReads}) {
    Group group(kUserEvents, flags);
    const double base = value_of(count_loop(group, 1), "instructions");
    EXPECT_THAT(base, is_count(instructions_of(1), kSpanCost));
    for (const std::uint64_t turns : {1, 2, 1'000, 1'000'000, 20'000'000}) {
      const Reading reading = count_loop(group, 1 + turns);
      EXPECT_THAT(value_of(reading, "instructions") - base, is_count(instructions_of(turns)));
      EXPECT_EQ(reading.source("instructions"), Source::kHardware);
    }
  }
}

TEST_F(Loop, CyclesAndIpcFollowFromTheTurns) {
  constexpr std::uint64_t kTurns = 10'000'000;
  Group group(kUserEvents);
  const Reading base = count_loop(group, 1);
  const Reading reading = count_loop(group, 1 + kTurns);
  const double cycles = value_of(reading, "cycles") - value_of(base, "cycles");
  EXPECT_EQ(reading.source("cycles"), Source::kHardware);
  EXPECT_EQ(reading.source("ipc"), Source::kHardware);
  if (const std::optional<double> ipc = exact_ipc()) {
    EXPECT_EQ(cycles, instructions_of(kTurns) / *ipc);
    // The two counters are read a few instructions apart.
    EXPECT_NEAR(value_of(reading, "ipc"), *ipc, kSpanCost / instructions_of(kTurns));
  } else {
    // Real cores take from half a cycle to a few cycles for a taken branch.
    EXPECT_THAT(cycles / kTurns, testing::AllOf(testing::Gt(0.15), testing::Lt(5)));
    EXPECT_NEAR(value_of(reading, "ipc") * cycles / instructions_of(kTurns), 1, 0.01);
  }
}

TEST_F(Loop, SubtractingTheOverheadLeavesTheLoopAndItsCall) {
  constexpr std::uint64_t kTurns = 1'000;
  constexpr double kCallCost = 16;
  Group group(kUserEvents, Flags::kSubtractOverhead);
  EXPECT_GT(value_of(group.overhead(), "instructions"), 0);
  EXPECT_THAT(value_of(count_loop(group, kTurns), "instructions"),
              is_count(instructions_of(kTurns), kCallCost));
}

TEST_F(Loop, DefaultEventsAllHaveValues) {
  constexpr std::uint64_t kTurns = 10'000'000;
  Group group;
  const Reading reading = count_loop(group, kTurns);
  // Where the kernel is counted, so are its timer interrupts.
  EXPECT_THAT(value_of(reading, "instructions"),
              is_count(instructions_of(kTurns), instructions_of(kTurns) / 20));
  EXPECT_EQ(reading.source("cycles"), Source::kHardware);
  EXPECT_EQ(reading.source("page-faults"), Source::kSoftware);
  EXPECT_EQ(reading.source("task-clock"), Source::kSoftware);
  if (exact_ipc()) {
    // The emulated clock runs at 1 GHz.
    EXPECT_NEAR(value_of(reading, "wall-time") / value_of(reading, "cycles"), 1, 0.01);
    EXPECT_NEAR(value_of(reading, "task-clock") / value_of(reading, "cycles"), 1, 0.01);
  }
}

TEST_F(Loop, TheCApiCountsTheSame) {
  constexpr std::uint64_t kTurns = 1'000'000;
  const std::unique_ptr<counters_group, void (*)(counters_group*)> group(
      counters_open("cycles:u,instructions:u", nullptr), counters_close);
  counters_start(group.get());
  known_loop(kTurns);
  counters_stop(group.get());
  double instructions = 0;
  ASSERT_TRUE(counters_value(group.get(), "instructions", &instructions));
  EXPECT_THAT(instructions, is_count(instructions_of(kTurns), kSpanCost));
  EXPECT_EQ(counters_value_source(group.get(), "instructions"), COUNTERS_SOURCE_HARDWARE);
}

}  // namespace
}  // namespace known_answers
