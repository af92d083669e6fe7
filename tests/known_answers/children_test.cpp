// Threads and processes that the measured code starts.
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <functional>
#include <thread>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

using counters::Flags;
using counters::Group;

constexpr std::uint64_t kChildTurns = 10'000'000;
/// The C library's work to start and reap one child depends on which of the two runs first.
constexpr double kChildCost = 20'000;

void loop_in_three_threads() {
  std::array<std::thread, 3> threads;
  for (std::thread& thread : threads) thread = std::thread(known_loop, kChildTurns);
  for (std::thread& thread : threads) thread.join();
}

/// Whether `work` returned true in a forked child.
bool holds_in_a_child(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) _exit(work() ? 0 : 1);
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

void loop_in_child_and_grandchild() {
  EXPECT_TRUE(holds_in_a_child([] {
    known_loop(kChildTurns);
    return holds_in_a_child([] {
      known_loop(kChildTurns);
      return true;
    });
  }));
}

/// The first call binds symbols and allocates stacks, so the second is the one that counts.
double instructions_in(void (*work)(), Flags flags) {
  work();
  Group group(kUserEvents, flags);
  const counters::Reading reading = group.measure(work);
  EXPECT_EQ(reading.source("instructions"), counters::Source::kHardware);
  return value_of(reading, "instructions");
}

class Children : public PmuTest {};

TEST_F(Children, ThreadsAreCounted) {
  EXPECT_THAT(instructions_in(loop_in_three_threads, Flags::kChildren),
              is_count(3 * instructions_of(kChildTurns), 3 * kChildCost));
}

TEST_F(Children, ProcessesAreCounted) {
  EXPECT_THAT(instructions_in(loop_in_child_and_grandchild, Flags::kChildren),
              is_count(2 * instructions_of(kChildTurns), 2 * kChildCost));
}

TEST_F(Children, AreLeftOutUnlessAskedFor) {
  EXPECT_THAT(instructions_in(loop_in_three_threads, Flags::kNone), is_count(0, 3 * kChildCost));
  EXPECT_THAT(instructions_in(loop_in_child_and_grandchild, Flags::kNone), is_count(0, kChildCost));
}

TEST_F(Children, ThoseOfAnEarlierSpanAreNotCountedAgain) {
  Group group(kUserEvents, Flags::kChildren);
  const double before = value_of(count_loop(group, 1'000), "instructions");
  group.measure(loop_in_three_threads);
  EXPECT_THAT(value_of(count_loop(group, 1'000), "instructions"), is_count(before));
}

// The child has the parent's descriptors, but not its mapped pages.
TEST_F(Children, AForkedChildIsRefusedTheParentsGroupAndCanOpenItsOwn) {
  Group group(kUserEvents);
  EXPECT_TRUE(holds_in_a_child([&] {
    if (count_loop(group, 1'000).value("instructions")) return false;
    group = Group(kUserEvents);
    return is_count(instructions_of(1'000), kSpanCost)
        .Matches(value_of(count_loop(group, 1'000), "instructions"));
  }));
  EXPECT_THAT(value_of(count_loop(group, 1'000), "instructions"),
              is_count(instructions_of(1'000), kSpanCost));
}

}  // namespace
}  // namespace known_answers
