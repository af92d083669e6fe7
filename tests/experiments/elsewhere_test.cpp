#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <set>

#include "experiments/elsewhere/batches.hpp"
#include "experiments/elsewhere/parcel.hpp"
#include "tests/support/scratch.hpp"

namespace counters::experiments {
namespace {

std::vector<int> batch_sizes(int benchmarks, std::int64_t seconds, const ClusterSize& cluster) {
  remote::Job job;
  for (int index = 0; index < benchmarks; ++index) {
    v1::RunSpec& benchmark = *job.mutable_run()->mutable_spec()->mutable_suite()->add_benchmarks();
    benchmark.mutable_budget()->set_seconds(seconds);
    benchmark.mutable_budget()->set_nanos(1'000'000);
  }
  divide_job(job, cluster, {});
  std::multiset<std::uint32_t> units;
  std::vector<int> sizes;
  for (const remote::Job::Batch& batch : job.batches()) {
    units.insert(batch.units().begin(), batch.units().end());
    sizes.push_back(batch.units_size());
  }
  EXPECT_EQ(std::ssize(units), benchmarks);
  EXPECT_EQ(std::ranges::adjacent_find(units), units.end());
  return sizes;
}

TEST(Batches, FillTheNodesEvenlyWithinTheArrayLimit) {
  EXPECT_EQ(batch_sizes(30, 2, {2, 1000}), (std::vector{15, 15}));
  EXPECT_EQ(batch_sizes(2000, 10, {50, 1000}), std::vector(100, 20));
  EXPECT_EQ(batch_sizes(2000, 10, {50, 4}), std::vector(4, 500));
  EXPECT_EQ(batch_sizes(3, 600, {50, 1000}), std::vector(3, 1));
  EXPECT_EQ(batch_sizes(500, 0, {50, 1000}), std::vector{500});
}

TEST(Unpack, WritesNothingOutsideItsFolder) {
  const Scratch scratch;
  scratch.write("inner/source", "text");
  const auto place = [&](const std::string& path, bool is_link) {
    remote::Manifest manifest;
    remote::Manifest::Entry& entry = *manifest.add_entries();
    entry.set_path(path);
    is_link ? entry.set_link(scratch.path()) : entry.set_digest("any");
    return refusal_of([&] {
      unpack(manifest, scratch.path() / "inner",
             [&](const auto&) { return scratch.path() / "inner/source"; });
    });
  };
  EXPECT_EQ(place("up", true), "no failure");
  for (const std::string& path : {std::string("../escaped"), std::string("up/escaped"),
                                  (scratch.path() / "escaped").string()})
    EXPECT_THAT(place(path, false), testing::HasSubstr("outside the working folder"));
  EXPECT_FALSE(exists(scratch.path() / "escaped"));
}

}  // namespace
}  // namespace counters::experiments
