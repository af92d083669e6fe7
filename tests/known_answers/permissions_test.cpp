// What a user without privilege gets. The tests take the user and the kernel's settings as they
// find them; the guest's scenario arranges both.
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <thread>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

using counters::Group;
using counters::Reading;
using counters::Scope;
using counters::Source;
using testing::HasSubstr;

bool is_unprivileged_at(int level) {
  return geteuid() != 0 && kernel_setting("perf_event_paranoid") == level;
}

/// The refusal hides whether there is a PMU, but sysfs does not.
bool has_core_pmu() {
  for (const auto& pmu : std::filesystem::directory_iterator("/sys/bus/event_source/devices")) {
    if (pmu.path().filename() == "cpu" || exists(pmu.path() / "cpus")) return true;
  }
  return false;
}

void sleep_briefly() { std::this_thread::sleep_for(std::chrono::milliseconds(2)); }

class Paranoid2 : public PmuTest {
 protected:
  void SetUp() override {
    PmuTest::SetUp();
    if (!IsSkipped() && !is_unprivileged_at(2)) {
      GTEST_SKIP() << "it needs an unprivileged user and kernel.perf_event_paranoid=2";
    }
  }
};

TEST_F(Paranoid2, UserSpaceIsCountedAndMarkedAsSuch) {
  constexpr std::uint64_t kTurns = 10'000'000;
  Group group("cycles,instructions");
  const double base = value_of(count_loop(group, 1), "instructions");
  const Reading reading = count_loop(group, 1 + kTurns);
  EXPECT_THAT(value_of(reading, "instructions") - base, is_count(instructions_of(kTurns)));
  for (const char* event : {"cycles", "instructions", "ipc"}) {
    EXPECT_EQ(reading.source(event), Source::kHardware) << event;
    EXPECT_EQ(reading.find(event)->scope, Scope::kUser) << event;
  }
  EXPECT_THAT(reading.find("instructions")->note, HasSubstr("perf_event_paranoid is 2"));
}

TEST_F(Paranoid2, TheKernelIsRefusedWithTheRemedy) {
  Group group("instructions:k");
  const Reading reading = count_loop(group, 1'000);
  EXPECT_FALSE(reading.value("instructions"));
  EXPECT_THAT(reading.reason("instructions"), HasSubstr("kernel.perf_event_paranoid=1"));
}

TEST_F(Paranoid2, ContextSwitchesAreNotAFalseZero) {
  EXPECT_GE(value_of(Group("context-switches").measure(sleep_briefly), "context-switches"), 1);
}

class Paranoid3 : public testing::Test {
 protected:
  void SetUp() override {
    // Kernels without Debian's patch take level 3 for level 2.
    if (!is_unprivileged_at(3) || pmu_error() != EACCES) {
      GTEST_SKIP() << "it needs an unprivileged user whom kernel.perf_event_paranoid=3 refuses";
    }
  }
};

TEST_F(Paranoid3, HardwareEventsHaveTheRemedyInPlaceOfAValue) {
  if (!has_core_pmu()) GTEST_SKIP() << "this machine has no PMU";
  Group group;
  const Reading reading = count_loop(group, 1'000);
  for (const char* event : {"cycles", "instructions", "ipc"}) {
    EXPECT_FALSE(reading.value(event)) << event;
    EXPECT_THAT(reading.reason(event), HasSubstr("perf_event_paranoid is 3"));
    EXPECT_THAT(reading.reason(event), HasSubstr("sysctl kernel.perf_event_paranoid=2"));
  }
}

TEST_F(Paranoid3, SoftwareEventsFallBackToClocksAndUsage) {
  constexpr std::uint64_t kTurns = 10'000'000;
  Group group("task-clock,context-switches");
  const Reading reading = group.measure([] {
    known_loop(kTurns);
    sleep_briefly();
  });
  EXPECT_GE(value_of(reading, "context-switches"), 1);
  EXPECT_GT(value_of(reading, "task-clock"), 0);
  EXPECT_LT(value_of(reading, "task-clock"), value_of(reading, "wall-time"));
  if (const std::optional<double> ipc = exact_ipc()) {
    EXPECT_NEAR(value_of(reading, "task-clock") * *ipc / instructions_of(kTurns), 1, 0.01);
  }
}

}  // namespace
}  // namespace known_answers
