#include "engine/span_figures.hpp"

#include <gmock/gmock.h>

namespace counters::engine {
namespace {

using analysis::Figure;

/// Ten calls in 1 ms of CPU time, with the clock probed at 3 GHz.
class SpanFigures : public testing::Test {
 protected:
  void count_in_hardware(v1::Scope scope) {
    span_.events[0] = {"cycles", "", 4e6, v1::HARDWARE, scope};
    span_.events[1] = {"instructions", "", 8e6, v1::HARDWARE, scope};
    roles_[0].is_counted = roles_[1].is_counted = true;
  }

  Figure figure(const std::string& name) const {
    const std::vector<Figure> all = span_figures(span_, roles_, work_);
    return all.at(std::ranges::find(all, name, &Figure::name) - all.begin());
  }

  SpanTotals span_{.events = {{.name = "cycles", .reason = "no PMU"},
                              {.name = "instructions", .reason = "no PMU"}},
                   .wall_ns = 2e6,
                   .cpu_ns = 1e6,
                   .probed_hz = 3e9};
  std::vector<EventRole> roles_{{EventRole::kCycles, false}, {EventRole::kInstructions, false}};
  SpanWork work_{.calls = 10, .bytes = 1000, .traced = {.value = 600'000}};
};

MATCHER_P2(Is, value, source, "") { return arg.value == value && arg.source == source; }

TEST_F(SpanFigures, WithoutAPmuEveryStandInIsMarked) {
  EXPECT_THAT(figure("wall-time"), Is(200'000, v1::SOFTWARE));
  EXPECT_THAT(figure("throughput"), Is(5e6, v1::SOFTWARE));
  EXPECT_THAT(figure("cycles"), Is(300'000, v1::ESTIMATED));
  EXPECT_THAT(figure("instructions"), Is(600'000, v1::TRACED));
  EXPECT_THAT(figure("ipc"), Is(2, v1::ESTIMATED));
  EXPECT_THAT(figure("frequency"), Is(3e9, v1::ESTIMATED));
  EXPECT_EQ(figure("instructions").scope, v1::USER);
  EXPECT_EQ(figure("cycles").note, "no PMU");
}

TEST_F(SpanFigures, WithAPmuNothingIsEstimated) {
  count_in_hardware(v1::ALL);
  EXPECT_THAT(figure("cycles"), Is(400'000, v1::HARDWARE));
  EXPECT_THAT(figure("instructions"), Is(800'000, v1::HARDWARE));
  EXPECT_THAT(figure("ipc"), Is(2, v1::HARDWARE));
  EXPECT_THAT(figure("frequency"), Is(4e9, v1::HARDWARE));
}

TEST_F(SpanFigures, ACounterThatMissesOneSampleIsNotReplacedByAnEstimate) {
  count_in_hardware(v1::ALL);
  span_.events[0] = {.name = "cycles", .reason = "never on a counter"};
  EXPECT_THAT(figure("cycles"), Is(std::nullopt, v1::UNAVAILABLE));
  EXPECT_EQ(figure("ipc").reason, "never on a counter");
}

TEST_F(SpanFigures, UserCyclesGiveNoFrequencyWhenTheKernelHasAShare) {
  count_in_hardware(v1::USER);
  span_.faults = 500;
  EXPECT_THAT(figure("frequency"), Is(3e9, v1::ESTIMATED));
}

TEST_F(SpanFigures, TracedInstructionsAreNeverSetAgainstKernelTime) {
  span_.faults = 500;
  EXPECT_THAT(figure("ipc"), Is(std::nullopt, v1::UNAVAILABLE));
  EXPECT_THAT(figure("ipc").reason, testing::HasSubstr("in the kernel"));
  span_.cpu_ns = 2e9;
  span_.user_ns = 2e8;
  span_.faults = 1e6;
  EXPECT_THAT(figure("ipc"), Is(0.01, v1::ESTIMATED));
}

TEST_F(SpanFigures, KernelOnlyEventsHaveNoStandIn) {
  roles_[0].asked = roles_[1].asked = v1::KERNEL;
  EXPECT_THAT(figure("cycles"), Is(std::nullopt, v1::UNAVAILABLE));
  EXPECT_THAT(figure("instructions"), Is(std::nullopt, v1::UNAVAILABLE));
}

TEST_F(SpanFigures, AFailedTraceGivesBothReasons) {
  work_.traced = {.reason = "ptrace is refused"};
  EXPECT_EQ(figure("instructions").reason, "no PMU (tracing: ptrace is refused)");
  EXPECT_THAT(figure("cycles"), Is(300'000, v1::ESTIMATED));
}

}  // namespace
}  // namespace counters::engine
