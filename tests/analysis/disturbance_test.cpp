#include "analysis/evidence/disturbance.hpp"

#include <gmock/gmock.h>

#include <random>

#include "analysis/evidence/steadiness.hpp"
#include "tests/support/text_format.hpp"

namespace counters::analysis {
namespace {

using testing::Optional;
using testing::StartsWith;

/// The limits of a machine whose clock varies by `noise` around 3 GHz.
NoiseLimits limits_at(double noise) {
  std::mt19937 random(4);
  std::normal_distribution<double> hz(3e9, 3e9 * noise);
  std::vector<v1::Evidence> samples(50);
  std::vector<const v1::Evidence*> pointers;
  for (v1::Evidence& evidence : samples) {
    evidence.set_frequency_hz(hz(random));
    evidence.set_off_cpu_share(0);
    pointers.push_back(&evidence);
  }
  return NoiseLimits(pointers);
}

std::optional<std::string> judged(const std::string& evidence, double noise = 0.001) {
  return limits_at(noise).disturbance(from_text<v1::Evidence>(evidence));
}

TEST(Disturbance, EachKindOfEvidenceNamesItself) {
  EXPECT_THAT(judged("migrations: 1"), Optional(StartsWith("migration")));
  EXPECT_THAT(judged("thermal_throttles: 2"), Optional(StartsWith("thermal")));
  EXPECT_THAT(judged("preemptions: 1 off_cpu_share: 0.3"), Optional(StartsWith("preemption")));
  EXPECT_THAT(judged("cgroup_throttled_ns: 5e6 off_cpu_share: 0.3"),
              Optional(StartsWith("cgroup")));
  EXPECT_THAT(judged("steal_share: 0.4"), Optional(StartsWith("steal")));
  EXPECT_THAT(judged("sibling_load: 0.9"), Optional(StartsWith("sibling")));
  EXPECT_THAT(judged("frequency_hz: 2.5e9"), Optional(StartsWith("clock")));
}

TEST(Disturbance, APreemptionThatCostNoTimeIsNone) {
  EXPECT_EQ(judged("preemptions: 3 off_cpu_share: 0.002 frequency_hz: 3e9"), std::nullopt);
}

TEST(Disturbance, AStepInTheClockCountsEvenIfItsMeanIsUsual) {
  EXPECT_THAT(judged("frequency_hz: 3e9 clock_before_hz: 3.3e9 clock_after_hz: 2.7e9"),
              Optional(StartsWith("clock")));
}

TEST(Disturbance, TheLimitFollowsTheMachinesNoiseUpToACeiling) {
  EXPECT_THAT(judged("frequency_hz: 2.8e9", 0.001), Optional(StartsWith("clock")));
  EXPECT_EQ(judged("frequency_hz: 2.8e9", 0.04), std::nullopt);
  EXPECT_THAT(judged("frequency_hz: 2e9", 0.1), Optional(StartsWith("clock")));
}

v1::Run run_of(const std::vector<std::string>& evidence) {
  v1::Run run;
  v1::Case& only = *run.add_cases();
  for (const std::string& each : evidence) {
    *only.add_samples() = from_text<v1::Sample>(
        "calls: 1 values { key: 'wall-time' value: 1e6 } evidence {" + each + "}");
  }
  return run;
}

std::vector<std::string> codes_of(const v1::Run& run, const std::vector<std::string>& kept = {}) {
  std::vector<std::string> codes;
  for (const v1::Warning& warning : unsteadiness(run, kept)) codes.push_back(warning.code());
  return codes;
}

TEST(Steadiness, AnOccasionalDisturbanceGivesNoWarning) {
  std::vector<std::string> evidence(20, "frequency_hz: 3e9 off_cpu_share: 0");
  evidence[3] = "frequency_hz: 2e9 off_cpu_share: 0.5";
  EXPECT_THAT(codes_of(run_of(evidence), {"preemption: x"}), testing::IsEmpty());
}

TEST(Steadiness, EachLastingTroubleGivesOneWarning) {
  const v1::Run run = run_of({"frequency_hz: 3e9 off_cpu_share: 0.5", "frequency_hz: 2e9"});
  EXPECT_THAT(codes_of(run, {"preemption: a", "preemption: b"}),
              testing::ElementsAre("disturbed-samples", "shared-core", "clock-moved"));
}

}  // namespace
}  // namespace counters::analysis
