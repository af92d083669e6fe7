// Counter registers read in user space, against the kernel's read().
#include <thread>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

/// Two groups that count the same span, one by each way of reading.
class UserReads : public PmuTest {
 protected:
  void SetUp() override {
    PmuTest::SetUp();
    if (IsSkipped()) return;
    by_register_ = counters::Group(kUserEvents);
    by_system_call_ = counters::Group(kUserEvents, counters::Flags::kNoUserReads);
    ASSERT_FALSE(by_system_call_.uses_user_reads());
    if (!by_register_.uses_user_reads()) {
      GTEST_SKIP() << "user-space reads are switched off here, or slower than read()";
    }
    count_both(kTurnsPerStride);
    base_ = by_register_.reading();
    system_call_base_ = by_system_call_.reading();
  }

  /// Counts `strides` more than the base span, and compares what each group gained.
  void expect_agreement(std::uint64_t strides) {
    const std::uint64_t turns = strides * kTurnsPerStride;
    count_both(kTurnsPerStride + turns);
    const auto gain = [](const counters::Group& group, const counters::Reading& base, auto event) {
      return value_of(group.reading(), event) - value_of(base, event);
    };
    EXPECT_THAT(gain(by_register_, base_, "instructions"), is_count(instructions_of(turns)));
    EXPECT_THAT(gain(by_system_call_, system_call_base_, "instructions"),
                is_count(instructions_of(turns)));
    const double cycles = gain(by_system_call_, system_call_base_, "cycles");
    EXPECT_NEAR(gain(by_register_, base_, "cycles"), cycles, exact_ipc() ? 0 : 1e5 + cycles / 100);
    EXPECT_TRUE(by_register_.uses_user_reads());
  }

  [[gnu::noinline]] void count_both(std::uint64_t turns) {
    counters::do_not_optimize(turns);
    by_system_call_.start();
    by_register_.start();
    known_strides(turns);
    by_register_.stop();
    by_system_call_.stop();
  }

  counters::Group by_register_{"task-clock"}, by_system_call_{"task-clock"};
  counters::Reading base_ = by_register_.reading(), system_call_base_ = base_;
};

TEST_F(UserReads, EqualRead) {
  for (const std::uint64_t strides : {1, 10, 50'000}) expect_agreement(strides);
}

// Arm's registers have 32 bits. Whatever they start from, the short spans together take each
// through its wrap, and the long one's counts do not fit in a register.
TEST_F(UserReads, EqualReadAcrossThe32BitWrap) {
  constexpr std::uint64_t kStridesPerWrap = (std::uint64_t{1} << 31) / kTurnsPerStride;
  for (int span = 0; span < 8; ++span) expect_agreement(kStridesPerWrap / 7);
  expect_agreement(kStridesPerWrap + 1);
  EXPECT_GT(value_of(by_register_.reading(), "instructions"), 0x1p32);
}

TEST_F(UserReads, TimesAgreeWithTheKernels) {
  count_both(100'000 * kTurnsPerStride);
  const counters::Reading ours = by_register_.reading();
  const counters::Reading kernels = by_system_call_.reading();
  const counters::Value& value = *ours.find("instructions");
  EXPECT_EQ(value.enabled, value.running);
  const double wall = value_of(kernels, "wall-time");
  EXPECT_NEAR(value_of(ours, "wall-time"), wall, wall / (exact_ipc() ? 1'000 : 100));
  // Real machines without a stable clock publish none in the page, and then the times are 0.
  if (exact_ipc() || value.running.count() != 0) {
    const auto expected = static_cast<double>(kernels.find("instructions")->running.count());
    EXPECT_NEAR(static_cast<double>(value.running.count()), expected, expected / 100);
  }
}

TEST_F(UserReads, LeaveOutAnotherThreadOnTheSameCpu) {
  constexpr std::uint64_t kStrides = 1'000'000;
  std::thread rival(known_strides, kStrides * kTurnsPerStride);
  expect_agreement(kStrides);
  rival.join();
}

// One register is the cycle counter's, and each further event takes the next general one.
TEST_F(UserReads, EveryMemberOfALargerGroupIsRight) {
  constexpr std::uint64_t kTurns = 100'000;
  by_register_ = counters::Group("task-clock");
  by_system_call_ = counters::Group("task-clock");
  std::string events = "cycles:u";
  for (std::size_t members = 1; members <= (exact_ipc() ? 6 : 2); ++members) {
    events += ",instructions:u";
    counters::Group group(events);
    EXPECT_TRUE(group.uses_user_reads() || !exact_ipc());
    const counters::Reading base = count_loop(group, 1);
    const counters::Reading reading = count_loop(group, 1 + kTurns);
    for (std::size_t i = 1; i <= members; ++i) {
      EXPECT_THAT(reading[i].value.value_or(0) - base[i].value.value_or(0),
                  is_count(instructions_of(kTurns)));
    }
  }
}

}  // namespace
}  // namespace known_answers
