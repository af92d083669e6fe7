#include "engine/metrics/span_figures.hpp"

#include <gmock/gmock.h>

#include "analysis/evidence/disturbance.hpp"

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
  std::vector<EventRole> roles_{{"cycles", false}, {"instructions", false}};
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
  EXPECT_EQ(figure("frequency").reason, "never on a counter");
}

TEST_F(SpanFigures, UserCyclesGiveTheClockSpeedOnlyForWorkThatCannotEnterTheKernel) {
  count_in_hardware(v1::USER);
  EXPECT_THAT(figure("frequency"), Is(3e9, v1::ESTIMATED));
  work_.is_all_user_space = true;
  EXPECT_THAT(figure("frequency"), Is(4e9, v1::HARDWARE));
}

// 40 ms at 3 GHz with a tenth in the kernel. At 250 Hz a third of such executions show no system
// time, as the kernel then takes all CPU time for user time.
TEST_F(SpanFigures, ACommandWhoseTicksMissedTheKernelIsNotSetAsideAsSlow) {
  count_in_hardware(v1::USER);
  span_.cpu_ns = 40e6;
  span_.events[0].value = 0.9 * 40e6 * 3;
  std::vector<v1::Evidence> samples(30);
  std::vector<const v1::Evidence*> all;
  for (v1::Evidence& evidence : samples) {
    span_.system_ns = all.size() % 3 == 0 ? 0 : 4e6;
    evidence.set_frequency_hz(figure("frequency").value.value());
    all.push_back(&evidence);
  }
  const analysis::NoiseLimits limits(all);
  for (const v1::Evidence& evidence : samples) {
    EXPECT_EQ(evidence.frequency_hz(), 3e9);
    EXPECT_EQ(limits.disturbance(evidence), std::nullopt);
  }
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
