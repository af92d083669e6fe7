// What the library must not do inside someone else's program. This is a program of its own because
// it replaces operator new, and has the linker divert the library's calls of malloc and of locks.
#include <pthread.h>

#include <csignal>
#include <new>

#include "counters/counters.h"
#include "expectations.hpp"
#include "tests/libcounters/fakes/fake_kernel.hpp"

namespace {
thread_local int allocations_made = 0;
thread_local int locks_taken = 0;
}  // namespace

extern "C" {
void* __real_malloc(std::size_t size);
int __real_pthread_mutex_lock(pthread_mutex_t* mutex);

void* __wrap_malloc(std::size_t size) {
  ++allocations_made;
  return __real_malloc(size);
}

int __wrap_pthread_mutex_lock(pthread_mutex_t* mutex) {
  ++locks_taken;
  return __real_pthread_mutex_lock(mutex);
}
}

void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return __wrap_malloc(size); }
void* operator new(std::size_t size) {
  if (void* memory = __wrap_malloc(size)) return memory;
  throw std::bad_alloc();
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace counters::test {
namespace {

struct Footprint {
  int allocations, locks;
};

template <typename Action>
Footprint footprint_of(const Action& action) {
  allocations_made = locks_taken = 0;
  action();
  return {allocations_made, locks_taken};
}

void expect_no_footprint(Group group) {
  const Footprint spans = footprint_of([&] {
    group.start();
    group.pause();
    group.resume();
    group.stop();
  });
  EXPECT_EQ(spans.allocations, 0);
  EXPECT_EQ(spans.locks, 0);
  EXPECT_GT(footprint_of([&] { group.reading().per(2); }).allocations, 0)
      << "allocations go unseen";
}

TEST(Conduct, SpansNeitherAllocateNorLockWhateverTheirSource) {
  expect_no_footprint(Group());
  for (const FakeMachine& machine :
       {FakeMachine{}, FakeMachine{.allows_user_reads = true}, FakeMachine{.paranoid = 3},
        FakeMachine{.pmus = {{.counters = 1}}}, intel_hybrid()}) {
    FakeKernel kernel(machine);
    expect_no_footprint(
        kernel.open_group(kDefaultEvents, Flags::kSubtractOverhead | Flags::kEstimateCycles));
  }
}

TEST(Conduct, MeasuringAllocatesOnlyWhileFourReadingsAreHeld) {
  for (const FakeMachine& machine :
       {FakeMachine{}, FakeMachine{.allows_user_reads = true}, FakeMachine{.paranoid = 3},
        FakeMachine{.pmus = {}}, intel_hybrid()}) {
    FakeKernel kernel(machine);
    Group group = kernel.open_group(kDefaultEvents, Flags::kEstimateCycles);
    std::vector<Reading> held;
    held.reserve(10);
    const auto hold_one = [&] { held.push_back(measure(kernel, group, 1us * (held.size() + 1))); };
    const Footprint few = footprint_of([&] {
      for (int count = 0; count < 3; ++count) hold_one();
      for (int count = 0; count < 100; ++count) measure(kernel, group, 1us).value("cycles");
      hold_one();
    });
    EXPECT_EQ(few.allocations + few.locks, 0);
    EXPECT_GT(footprint_of(hold_one).allocations, 0);
    hold_one();
    for (std::size_t index = 0; index < held.size(); ++index) {
      EXPECT_EQ(number(held[index], "wall-time"), 1000 * (index + 1)) << "it was overwritten";
    }
  }
}

TEST(Conduct, SpansInCNeitherAllocateNorLock) {
  counters_group* group = counters_open(nullptr, nullptr);
  const Footprint spans = footprint_of([&] {
    counters_start(group);
    counters_pause(group);
    counters_resume(group);
    counters_stop(group);
    EXPECT_TRUE(counters_value(group, "wall-time", nullptr));
  });
  counters_close(group);
  EXPECT_EQ(spans.allocations + spans.locks, 0);
}

TEST(Conduct, ARegionAllocatesOnlyOnItsFirstCall) {
  const auto call = [] {
    begin_region("a name too long for a small string");
    { const Region inner("another name too long for a small string"); }
    end_region("a name too long for a small string");
  };
  const Footprint first = footprint_of(call);
  EXPECT_GT(first.allocations, 0);
  EXPECT_GT(first.locks, 0) << "locks go unseen";
  EXPECT_EQ(footprint_of(call).allocations, 0);
}

/// Each signal's handler, and whether it is blocked.
std::vector<std::pair<void (*)(int), int>> signal_state() {
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  std::vector<std::pair<void (*)(int), int>> state;
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    state.emplace_back(action.sa_handler, sigismember(&blocked, number));
  }
  return state;
}

TEST(Conduct, NothingIsLoggedAndNoSignalIsTouched) {
  const auto before = signal_state();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  Group("cycles,r00c0,migrations:u,task-clock", Flags::kEstimateCycles).measure([] {
    const Region scope("quiet");
  });
  const counters_group* refused = counters_open("NO_SUCH_EVENT:ANYWHERE", nullptr);
  for_each_event([](auto, auto, auto) {});
  regions_text();
  EXPECT_EQ(testing::internal::GetCapturedStderr() + testing::internal::GetCapturedStdout(), "");
  EXPECT_EQ(refused, nullptr);
  EXPECT_EQ(signal_state(), before);
}

}  // namespace
}  // namespace counters::test
