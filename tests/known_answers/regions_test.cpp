// Named regions. Their totals belong to the process, so each test has names of its own.
#include <thread>

#include "pmu_fixture.hpp"

namespace known_answers {
namespace {

/// What beginning and ending an inner region may add to the outer one, the first time included.
constexpr double kInnerRegionCost = 20'000;

[[gnu::noinline]] void loop_in_region(const char* name, std::uint64_t turns) {
  counters::do_not_optimize(name);
  counters::do_not_optimize(turns);
  const counters::Region region(name);
  known_loop(turns);
}

counters::RegionTotal total_of(std::string_view path) {
  std::optional<counters::RegionTotal> found;
  counters::for_each_region([&](const counters::RegionTotal& total) {
    if (total.path == path) found = total;
  });
  if (!found) throw std::out_of_range("no region " + std::string(path));
  return *found;
}

double instructions_in_region(std::string_view path) {
  return value_of(total_of(path).reading, "instructions");
}

class Regions : public PmuTest {
 protected:
  static void SetUpTestSuite() { counters::configure_regions(kUserEvents); }

  /// A thread's counters stay open until it ends, and would crowd the PMU for later tests.
  template <typename Work>
  static void in_a_thread(Work work) {
    std::thread(work).join();
  }
};

TEST_F(Regions, AccumulateAcrossCalls) {
  constexpr std::uint64_t kCalls = 7;
  constexpr std::uint64_t kTurns = 100'000;
  in_a_thread([] {
    for (std::uint64_t call = 0; call < kCalls; ++call) {
      loop_in_region("base", 1);
      loop_in_region("calls", 1 + kTurns);
    }
  });
  EXPECT_EQ(total_of("calls").calls, kCalls);
  EXPECT_EQ(total_of("calls").reading.source("instructions"), counters::Source::kHardware);
  EXPECT_THAT(instructions_in_region("base"), is_count(0, kCalls * kSpanCost));
  EXPECT_THAT(instructions_in_region("calls") - instructions_in_region("base"),
              is_count(instructions_of(kCalls * kTurns)));
}

TEST_F(Regions, AnOuterOneIncludesItsInnerOne) {
  in_a_thread([] {
    const counters::Region outer("outer");
    known_loop(1'000'000);
    loop_in_region("inner", 3'000'000);
  });
  EXPECT_THAT(instructions_in_region("outer/inner"),
              is_count(instructions_of(3'000'000), kSpanCost));
  EXPECT_THAT(instructions_in_region("outer"),
              is_count(instructions_of(4'000'000), kInnerRegionCost));
}

TEST_F(Regions, AccumulateAcrossThreadsThatShareACpu) {
  std::thread first(loop_in_region, "threads", 10'000'000);
  std::thread second(loop_in_region, "threads", 20'000'000);
  first.join();
  second.join();
  EXPECT_EQ(total_of("threads").threads, 2);
  EXPECT_THAT(instructions_in_region("threads"),
              is_count(instructions_of(30'000'000), 2 * kSpanCost));
}

}  // namespace
}  // namespace known_answers
