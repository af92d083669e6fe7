#include "analysis/compare/benchmarks.hpp"

#include <gtest/gtest.h>

#include "analysis/compare/rows.hpp"
#include "analysis/evidence/recorder.hpp"
#include "proto/runs.hpp"
#include "views/text/views.hpp"

namespace counters::analysis {
namespace {

struct HarnessSide {
  double time_ns, instructions;
};

void add_harness_cases(const std::string& name, const std::vector<HarnessSide>& sides,
                       v1::Run& run) {
  for (std::uint32_t side = 0; side < sides.size(); ++side) {
    v1::Case& added = *run.add_cases();
    added.set_name(std::to_string(side) + "/" + name);
    added.set_benchmark(name);
    added.set_side(side);
    Recorder recorder(added);
    for (std::uint32_t round = 0; round < 40; ++round) {
      const double noise = 1 + 0.001 * ((round * 7 + side * 3) % 5);
      recorder.add({own_figure(kWallTime, sides[side].time_ns * noise, v1::IMPORTED)})
          .set_round(round);
    }
    recorder.summarize();
    v1::Metric& counted = (*added.mutable_metrics())[kInstructions] =
        single_metric(own_figure(kInstructions, sides[side].instructions, v1::HARDWARE));
    counted.add_passes(sides[side].instructions);
    added.add_metric_order(kInstructions);
  }
}

v1::Comparison compare_harness(v1::Run run) {
  v1::CompareSpec& spec = *run.mutable_spec()->mutable_command()->mutable_compare();
  spec.set_metric(kWallTime);
  spec.set_margin(0.01);
  return compare_benchmarks(run, {"old", "new"});
}

TEST(HarnessBenchmarks, ATimeThatChangedWithoutItsInstructionsSaysSo) {
  v1::Run run;
  add_harness_cases("moved", {{10, 50}, {12, 50}}, run);
  add_harness_cases("grew", {{10, 50}, {12, 60}}, run);
  add_harness_cases("stayed", {{10, 50}, {10, 50}}, run);
  const v1::Comparison comparison = compare_harness(run);
  ASSERT_EQ(comparison.rows_size(), 6);
  for (const v1::Comparison::Row& row : comparison.rows())
    EXPECT_EQ(row.same_instructions(), row.decides() && row.name() == "moved") << row.name();
  EXPECT_NE(views::to_text(views::describe(comparison)).find("the instructions did not"),
            std::string::npos);
}

TEST(HarnessBenchmarks, ANanosecondCountsThoughItIsUnderTheFloorOfAProcess) {
  v1::Run run;
  add_harness_cases("quicker", {{9, 1}, {3, 1}}, run);
  add_harness_cases("slower", {{10, 1}, {11, 1}}, run);
  const v1::Comparison comparison = compare_harness(run);
  EXPECT_EQ(comparison.verdict(), v1::WORSE);
  EXPECT_EQ(find_largest_change(comparison)->name(), "slower");
}

TEST(HarnessBenchmarks, OnlyASlowSliceThatWasNotDisturbedIsInTheMean) {
  v1::Run run;
  add_harness_cases("one", {{10, 1}, {10, 1}}, run);
  v1::Sample& slow = *run.mutable_cases(1)->mutable_samples(7);
  (*slow.mutable_values())[kWallTime] = 50;
  EXPECT_NEAR(compare_harness(run).rows(0).means().ratio(), 1.1, 0.01);
  slow.set_set_aside("preemption");
  EXPECT_NEAR(compare_harness(run).rows(0).means().ratio(), 1, 0.01);
}

TEST(HarnessBenchmarks, ABuildIsSummedUpByTheGeometricMean) {
  v1::Run run;
  add_harness_cases("short", {{1, 4}}, run);
  add_harness_cases("long", {{100, 9}}, run);
  v1::Case whole;
  sum_up_benchmarks({&run.cases(0), &run.cases(1)}, whole);
  EXPECT_NEAR(metric_of(whole, kWallTime).median(), 10.02, 1e-9);
  EXPECT_NEAR(metric_of(whole, kInstructions).median(), 6, 1e-9);
  EXPECT_NEAR(kept_values(whole, kWallTime).at(0), 10, 1e-9);
}

}  // namespace
}  // namespace counters::analysis
