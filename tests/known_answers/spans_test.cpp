// Pausing and resuming.
#include <chrono>
#include <thread>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

constexpr std::uint64_t kActiveSpans = 5;

[[gnu::noinline]] counters::Reading count_with_pauses(counters::Group& group, std::uint64_t active,
                                                      std::uint64_t paused) {
  counters::do_not_optimize(active);
  counters::do_not_optimize(paused);
  group.start();
  known_loop(active);
  for (std::uint64_t span = 1; span < kActiveSpans; ++span) {
    group.pause();
    known_loop(paused);
    group.resume();
    known_loop(active);
  }
  group.stop();
  return group.reading();
}

class Spans : public PmuTest {};

TEST_F(Spans, OnlyTheActiveOnesCount) {
  constexpr std::uint64_t kTurns = 300'000;
  counters::Group group(kUserEvents);
  const counters::Reading base = count_with_pauses(group, 1, 1);
  const counters::Reading reading = count_with_pauses(group, 1 + kTurns, 10 * kTurns);
  const double expected = instructions_of(kActiveSpans * kTurns);
  EXPECT_EQ(reading.spans(), kActiveSpans);
  EXPECT_THAT(value_of(reading, "instructions") - value_of(base, "instructions"),
              is_count(expected));
  if (const std::optional<double> ipc = exact_ipc()) {
    EXPECT_EQ(value_of(reading, "cycles") - value_of(base, "cycles"), expected / *ipc);
    EXPECT_NEAR(value_of(reading, "wall-time"), expected / *ipc, expected / *ipc / 20);
  }
}

TEST_F(Spans, StartForgetsEarlierOnes) {
  counters::Group group(kUserEvents);
  const double fresh = value_of(count_loop(group, 1'000), "instructions");
  count_with_pauses(group, 100'000, 1);
  EXPECT_THAT(value_of(count_loop(group, 1'000), "instructions"), is_count(fresh));
}

// The kernel takes a sleeping thread's events off the PMU, which must not look like multiplexing.
TEST_F(Spans, SleepAddsWallTimeOnly) {
  constexpr std::uint64_t kTurns = 1'000'000;
  constexpr double kSleepCost = 5'000;
  counters::Group group(kUserEvents);
  const counters::Reading reading = group.measure([] {
    known_loop(kTurns);
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    known_loop(kTurns);
  });
  EXPECT_THAT(value_of(reading, "instructions"), is_count(instructions_of(2 * kTurns), kSleepCost));
  EXPECT_EQ(reading.source("instructions"), counters::Source::kHardware);
  EXPECT_GE(value_of(reading, "wall-time"), 50e6);
}

}  // namespace
}  // namespace known_answers
