// More events than the PMU has counters.
#include <chrono>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

using counters::Group;
using counters::Reading;
using counters::Source;

/// Long enough for hundreds of the kernel's turns of 4 ms.
std::uint64_t long_turns() { return (exact_ipc() ? 4'000'000 : 40'000'000) * kTurnsPerStride; }

Reading count_strides(Group& group, std::uint64_t turns) {
  return group.measure([turns] { known_strides(turns); });
}

/// A real core's speed varies from one turn on the PMU to the next.
double scaling_tolerance() { return exact_ipc() ? 0.01 : 0.05; }

std::string instruction_events(std::size_t copies) {
  std::string events = "instructions:u";
  while (--copies > 0) events += ",instructions:u";
  return events;
}

void expect_scaled(const counters::Value& value, double expected) {
  EXPECT_EQ(value.source, Source::kScaled) << value.reason;
  EXPECT_NEAR(value.value.value_or(0), expected, expected * scaling_tolerance());
  EXPECT_LT(value.running, value.enabled);
  EXPECT_LT(static_cast<double>(value.raw), expected);
}

class Multiplexing : public PmuTest {
 protected:
  /// More than any PMU takes in one group. The emulated one takes 6.
  static std::size_t too_many() { return exact_ipc() ? 14 : 40; }
};

TEST_F(Multiplexing, TooLargeAGroupIsSplitScaledAndMarked) {
  Group group(instruction_events(too_many()));
  const Reading reading = count_strides(group, long_turns());
  for (std::size_t i = 0; i < too_many(); ++i) {
    expect_scaled(reading[i], instructions_of(long_turns()));
  }
}

TEST_F(Multiplexing, CyclesAndInstructionsStayTogetherWhenAGroupIsSplit) {
  Group group(instruction_events(too_many()) + ",cycles:u");
  const Reading reading = count_strides(group, long_turns());
  EXPECT_EQ(reading.source("ipc"), Source::kScaled);
  EXPECT_EQ(reading.find("cycles")->running, reading[0].running);
  if (const std::optional<double> ipc = exact_ipc()) {
    EXPECT_NEAR(value_of(reading, "ipc"), *ipc, 1e-5);
  }
}

// Where it can, this group reads registers, and its times come from the mapped page.
TEST_F(Multiplexing, AGroupThatOthersCrowdOutIsScaledAndMarked) {
  Group group(kUserEvents);
  const Group crowd(instruction_events(too_many()));
  // A page without a clock cannot scale the first such span; later ones use read().
  if (!exact_ipc()) count_strides(group, long_turns() / 10);
  for (int span = 0; span < 4; ++span) {
    const std::uint64_t turns = long_turns() / 2 + span * kTurnsPerStride * 5'000;
    expect_scaled(*count_strides(group, turns).find("instructions"), instructions_of(turns));
  }
}

// A span may begin by register and end by read(), or the other way round, as its group comes and
// goes. Short spans, back to back, meet every case.
TEST_F(Multiplexing, SpansThatMixBothWaysOfReadingLoseNothing) {
  constexpr std::uint64_t kTurns = 250'000;
  Group group(kUserEvents);
  const Group crowd(instruction_events(too_many()));
  int partly_counted = 0;
  for (int span = 0; span < (exact_ipc() ? 100 : 5'000); ++span) {
    const auto before = std::chrono::steady_clock::now();
    const Reading reading = count_loop(group, kTurns);
    const std::chrono::duration<double, std::nano> outer =
        std::chrono::steady_clock::now() - before;
    // The emulated clock runs at 1 GHz; no real core takes a turn in under 0.02 ns.
    const double least = exact_ipc() ? instructions_of(kTurns) / *exact_ipc() : 0.02 * kTurns;
    ASSERT_THAT(value_of(reading, "wall-time"),
                testing::AllOf(testing::Ge(least), testing::Le(1.001 * outer.count())));
    const counters::Value& value = *reading.find("instructions");
    ASSERT_THAT(static_cast<double>(value.raw), is_count(0, instructions_of(kTurns) * 1.01));
    if (value.raw > 0 && value.running < value.enabled) ++partly_counted;
  }
  EXPECT_GE(partly_counted, 2);
}

TEST_F(Multiplexing, AnEventThatMissedAShortSpanHasAReasonInPlaceOfZero) {
  constexpr std::uint64_t kTurns = 10'000;
  Group group(instruction_events(too_many()));
  const Reading reading = count_loop(group, kTurns);
  std::size_t missed = 0;
  for (std::size_t i = 0; i < too_many(); ++i) {
    if (reading[i].source == Source::kHardware) {
      EXPECT_GE(reading[i].value, instructions_of(kTurns));
    } else if (reading[i].source == Source::kUnavailable) {
      EXPECT_THAT(reading[i].reason, testing::HasSubstr("never on a counter"));
      ++missed;
    }
  }
  EXPECT_GT(missed, 0);
}

}  // namespace
}  // namespace known_answers
