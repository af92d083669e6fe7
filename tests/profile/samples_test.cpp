#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "profile/costs/call_paths.hpp"
#include "profile/runtimes/runtimes.hpp"
#include "profile/stacks/address_space.hpp"
#include "profile/tracking/occupancy.hpp"

namespace counters::profile {
namespace {

TEST(AddressSpace, AMappingReplacesOnlyWhatItOverlaps) {
  AddressSpace space;
  space.add({{0x1000, 0x5000}, 0x200, 1, "/file"});
  space.add({{0x2000, 0x3000}, 0, 0, "//anon"});
  EXPECT_EQ(space.find(0xfff), nullptr);
  EXPECT_EQ(space.find(0x1fff)->offset, 0x200U);
  EXPECT_TRUE(space.find(0x2000)->is_anonymous());
  EXPECT_EQ(space.find(0x3000)->offset, 0x2200U);
  space.add({{0x800, 0x4000}, 0, 2, "/other"});
  EXPECT_EQ(space.find(0x2800)->path, "/other");
  EXPECT_EQ(space.find(0x4fff)->offset, 0x3200U);
  EXPECT_EQ(space.find(0x5000), nullptr);
}

TEST(Occupancy, OnlyTimeWithoutARunningThreadGoesToWaits) {
  Occupancy occupancy;
  const Occupancy::Stay parent = occupancy.begin(Activity::kAsleep);
  const Occupancy::Stay first = occupancy.begin(Activity::kRunning);
  occupancy.advance_to(10);
  const Occupancy::Stay second = occupancy.begin(Activity::kRunning);
  occupancy.advance_to(30);
  occupancy.end(second);
  EXPECT_EQ(occupancy.end(first).elapsed, 30);
  const Occupancy::Stay ready = occupancy.begin(Activity::kReady);
  occupancy.advance_to(35);
  EXPECT_EQ(occupancy.end(ready).idle, 5);
  const Occupancy::Stay child = occupancy.begin(Activity::kAsleep);
  occupancy.advance_to(135);
  EXPECT_EQ(occupancy.end(child).idle, 50);
  const Occupancy::Length waited = occupancy.end(parent);
  EXPECT_EQ(waited.elapsed, 135);
  EXPECT_EQ(waited.idle, 50);
  EXPECT_EQ(occupancy.overlap(), 20);
}

CostSamples cost_samples_of(const std::vector<std::uint64_t>& counts) {
  CostSamples cost_samples;
  for (std::size_t round = 0; round < counts.size(); ++round) {
    if (counts[round] > 0) cost_samples.add(round, counts[round], 10);
  }
  return cost_samples;
}

TEST(Estimate, TheErrorIsThatOfTheSpreadOrOfTheSamples) {
  const Estimate spread = Estimator(3).estimate(cost_samples_of({0, 100, 200}));
  EXPECT_DOUBLE_EQ(spread.mean, 1000);
  EXPECT_NEAR(spread.error, 2484, 1);  // 4.303 * 1000 / sqrt(3)
  EXPECT_NEAR(Estimator(4).estimate(cost_samples_of({25, 25, 25, 25})).error, 1.96 * 10 * 10 / 4,
              1e-3);
}

TEST(Estimate, WhatARoundDoesToBothSidesCancels) {
  const CostSamples base = cost_samples_of({100, 400, 900}),
                    changed = cost_samples_of({200, 500, 1000});
  const Estimate change = Estimator(3).difference(base, changed);
  EXPECT_DOUBLE_EQ(change.mean, 1000);
  EXPECT_NEAR(change.error, 364, 1);  // 1.96 * 10 * sqrt(3100) / 3
  EXPECT_NEAR(Estimator(3, 50).difference(base, changed).error, 611, 1);  // With 3.291 for 1.96.
}

TEST(Estimate, BatchesOfUnequalSizeAddNoSpread) {
  CostSamples cost;
  for (std::size_t round = 0; round < 50; ++round) cost.add(round, 400, 1);
  EXPECT_EQ(cost.by_batch.size(), CostSamples::kBatches);
  EXPECT_NEAR(Estimator(50).estimate(cost).error, 5.544, 1e-3);  // 1.96 * sqrt(20000) / 50
}

enum : RowId { kMain, kValue, kArray, kString, kCopy, kMalloc, kPrint, kRows };

NamedStack stack_with(Frames frames, std::uint64_t base, std::uint64_t changed) {
  return {std::move(frames),
          {cost_samples_of({base, base, base}), cost_samples_of({changed, changed, changed})}};
}

std::deque<Row> rows_for(const std::vector<NamedStack>& stacks) {
  std::deque<Row> rows(kRows, {"", std::vector<Row::Side>(2)});
  add_inclusive_costs(stacks, rows);
  return rows;
}

TEST(CallPaths, RecursionCountsOnce) {
  const std::vector stacks{
      stack_with({kMain, kValue, kArray, kValue, kArray, kValue, kString}, 7, 0),
      stack_with({kMain, kValue, kString}, 3, 0)};
  EXPECT_EQ(rows_for(stacks)[kValue].sides[0].inclusive.samples, 30U);
  const std::vector<NamedStack> paths = paths_to(kString, stacks);
  ASSERT_EQ(paths.size(), 1U);
  EXPECT_EQ(paths[0].frames, (Frames{kMain, kValue, kString}));
  EXPECT_EQ(paths[0].costs[0].samples, 30U);
}

TEST(CallPaths, TheChangedPathNamesTheCallerAndNotOnlyMalloc) {
  const std::vector stacks{
      stack_with({kMain, kValue, kString, kCopy, kMalloc}, 0, 50),
      stack_with({kMain, kValue, kArray, kValue, kString, kCopy, kMalloc}, 0, 50),
      stack_with({kMain, kValue, kMalloc}, 200, 205),
      stack_with({kMain, kPrint, kMalloc}, 300, 290)};
  const auto changed = find_changed_path(stacks, rows_for(stacks), Estimator(3, 20));
  ASSERT_TRUE(changed);
  EXPECT_EQ(changed->path.frames, (Frames{kMain, kValue, kString, kCopy}));
  EXPECT_EQ(changed->path.costs[1].samples, 300U);
  EXPECT_FALSE(changed->is_partial);
}

TEST(CallPaths, AChangeUnderManyCallersHasNoRootAndNoiseHasNoPath) {
  std::vector<NamedStack> stacks;
  for (const RowId caller : {kValue, kArray, kString, kPrint})
    stacks.push_back(stack_with({kMain, caller, kMalloc}, 100, 200));
  const auto changed = find_changed_path(stacks, rows_for(stacks), Estimator(3, 20));
  ASSERT_TRUE(changed);
  EXPECT_EQ(changed->path.frames, Frames{kMalloc});
  EXPECT_TRUE(changed->is_partial);
  stacks = {stack_with({kMain, kMalloc}, 100, 110)};
  EXPECT_FALSE(find_changed_path(stacks, rows_for(stacks), Estimator(3, 20)));
}

TEST(Runtimes, AFunctionHasOneNameAtEveryTier) {
  const std::vector<std::array<const char*, 3>> cases{
      {"JS:*fib /a b/f.js:1:13", "js::fib", "f.js"},
      {"LazyCompile:~get size file:///x/m.mjs:4:2", "js::get size", "m.mjs"},
      {"JS:^ /a/f.js:12:3", "js::(anonymous, line 12)", "f.js"},
      {"py::Table.add:/srv/t.py", "py::Table.add", "t.py"},
      {"java.lang.String a.B.name(int, a.C)", "a.B.name(int, a.C)", "[generated code]"},
      {"StubRoutines (1)", "StubRoutines (1)", "[generated code]"},
      {"JS:", "js::", "[generated code]"}};
  for (const auto& [text, function, module] : cases) {
    EXPECT_EQ(parse_generated_name(text).function, function);
    EXPECT_EQ(parse_generated_name(text).module, module);
  }
}

TEST(Stems, AreEqualWithinAFamily) {
  EXPECT_EQ(stem_of("_ZN2v84JsonIhE5ParseEv"), "2v84Json");
  EXPECT_EQ(stem_of("_ZNK2v84JsonItE5ParseEv"), "2v84Json");
  EXPECT_EQ(stem_of("_ZSt4sortIPiEvT_S1_"), "St4sort");
  EXPECT_EQ(stem_of("_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE"), "4core3ptr");
  EXPECT_EQ(stem_of("_ZN5bytes4main17h0123456789abcdefE"), "5bytes4main");
  EXPECT_EQ(stem_of("main.Sum[go.shape.int]"), "main.Sum");
}

}  // namespace
}  // namespace counters::profile
