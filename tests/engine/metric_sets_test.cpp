#include "engine/metrics/metric_sets.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/failure.hpp"
#include "counters/machine.hpp"
#include "tests/support/scratch.hpp"

namespace counters::engine {
namespace {

std::string intel(int model) {
  return fmt::format("vendor_id\t: GenuineIntel\ncpu family\t: 6\nmodel\t\t: {}\nmodel name\t: x\n",
                     model);
}
std::string amd(int family, int model) {
  return fmt::format("vendor_id\t: AuthenticAMD\ncpu family\t: {}\nmodel\t\t: {}\n", family, model);
}
std::string arm(int part, int revision) {
  return fmt::format(
      "CPU implementer\t: 0x41\nCPU variant\t: 0x0\nCPU part\t: {:#x}\nCPU revision\t: {}\n", part,
      revision);
}

/// The metrics of a set on a processor. A negative count stands for an event without a value.
std::vector<analysis::Figure> derived(const char* set, const std::string& processor,
                                      const std::vector<double>& counts, bool is_hybrid = false) {
  const Scratch root;
  root.write("proc/cpuinfo", processor);
  if (is_hybrid) root.write("sys/bus/event_source/devices/cpu_core/type", "4");
  const std::vector<std::string> names = event_names(events_of_set(set, root.path()));
  EXPECT_EQ(names.size(), counts.size());
  std::vector<analysis::Figure> figures;
  for (std::size_t index = 0; index < std::min(names.size(), counts.size()); ++index) {
    figures.push_back({names[index], "", counts[index], v1::HARDWARE});
    if (counts[index] < 0) figures.back() = {.name = names[index], .reason = "it reads 0"};
  }
  derive_set_metrics(figures);
  return figures;
}

void expect_values(const std::vector<analysis::Figure>& figures,
                   const std::vector<double>& values) {
  ASSERT_EQ(figures.size(), values.size());
  for (std::size_t index = 0; index < values.size(); ++index) {
    EXPECT_NEAR(figures[index].value.value_or(-1), values[index], 1e-4)
        << figures[index].name << ' ' << figures[index].reason;
  }
}

void expect_reason(const std::vector<analysis::Figure>& figures, const char* part) {
  ASSERT_FALSE(figures.empty());
  for (const analysis::Figure& figure : figures) {
    EXPECT_EQ(figure.value, std::nullopt);
    EXPECT_THAT(figure.reason, testing::HasSubstr(part));
  }
}

// The shares were computed apart from the product, in exact fractions, from the formulas as their
// sources state them.
TEST(MetricSets, TopdownFollowsEachDesignsFormula) {
  const std::vector<std::tuple<std::string, std::vector<double>, std::vector<double>>> cases{
      {intel(0x55), {1000, 830, 2210, 1870, 47}, {20.7500, 19.3000, 13.2000, 46.7500}},
      {intel(0x6a), {5000, 1900, 450, 1100, 1530, 60, 9}, {20.8884, 31.6229, 9.3361, 38.1526}},
      {intel(0x8f), {5000, 1900, 450, 1100, 1530, 60}, {20.8884, 30.7229, 10.2361, 38.1526}},
      {intel(0xc6), {5000, 1900, 450, 1100, 1530}, {22.0884, 30.7229, 9.0361, 38.1526}},
      {intel(0xbe), {1000, 900, 1700, 2100}, {18.0000, 34.0000, 6.0000, 42.0000}},
      {intel(0xaf), {1000, 1100, 2000, 500, 2350}, {18.3333, 33.3333, 8.3333, 39.1667}},
      {amd(0x19, 0x11), {1000, 1400, 2100, 2450, 2150}, {23.3333, 35.0000, 5.0000, 35.8333}},
      {amd(0x1a, 0x02), {1000, 2400, 3100, 2450, 2150}, {30.0000, 38.7500, 3.7500, 26.8750}},
      {arm(0xd40, 1),
       {1000, 1700, 1950, 1800, 1100, 2900, 11},
       {9.3500, 22.5000, 12.5731, 55.5769}},
      {arm(0xd49, 2),
       {1000, 1700, 1950, 1800, 2100, 3900, 11},
       {20.9000, 32.7000, 9.7846, 36.6154}},
      {arm(0xd49, 3),
       {1000, 1700, 1950, 1800, 1100, 2900, 11},
       {20.9000, 32.7000, 9.7846, 36.6154}},
      {arm(0xd4f, 0),
       {1000, 1700, 1950, 1800, 1100, 2900, 11},
       {12.6500, 19.2000, 12.5731, 55.5769}},
      {arm(0xd8e, 0),
       {1000, 1700, 1950, 1800, 1100, 2900, 11},
       {20.9000, 36.0000, 6.4846, 36.6154}},
      {arm(0xd84, 0),
       {1000, 1700, 1950, 1800, 1100, 2900, 11},
       {9.9000, 18.0000, 10.2026, 61.8974}},
  };
  for (const auto& [processor, counts, shares] : cases) {
    SCOPED_TRACE(processor);
    expect_values(derived("topdown", processor, counts), shares);
  }
}

TEST(MetricSets, AHybridProcessorGivesTheKindOfCoreThatCounted) {
  expect_values(derived("topdown", intel(0xbd), {-1, -1, -1, -1, -1, 100, 80, 400, 40, 280}, true),
                {10, 50, 5, 35});
  expect_values(derived("topdown", intel(0xbd), {100, 40, 10, 20, 30, -1, -1, -1, -1, -1}, true),
                {20, 30, 10, 40});
}

TEST(MetricSets, MissesAreRatesAndPerThousandInstructions) {
  expect_values(derived("branch", "", {50000, 8000, 200}), {2.5, 4});
  expect_values(derived("cache", "", {50000, 20000, 1000, 40000, 20, 30000, 600, 150}),
                {5, 20, 0.5, 25, 5});
  expect_values(derived("tlb", "", {50000, 10000, 5, 20000, 0}), {0.05, 0.1, 0});
}

TEST(MetricSets, WhatCannotBeTrueGivesAReason) {
  expect_reason(derived("topdown", amd(0x19, 0x01), {1000}), "no top-down formula");
  expect_reason(derived("topdown", arm(0xd0c, 1), {1000}), "no top-down formula");
  expect_reason(derived("topdown", amd(0x19, 0x11), {1000, 1400, -1, 2450, 2150}), "it reads 0");
  expect_reason(derived("topdown", amd(0x19, 0x11), {1000, 700, 1000, 1200, 1100}),
                "cannot be true");
  expect_reason(derived("topdown", intel(0x55), {1000, 2000, 3000, 2900, 0}), "cannot be true");
  expect_reason(derived("topdown", intel(0x8f), {5000, 190, 45, 110, 153, 6}), "cannot be true");
  expect_reason(derived("topdown", intel(0x55), {0, 0, 0, 0, 0}), "cannot be true");
  expect_reason({derived("branch", "", {1000, 10, 11}).front()}, "more misses than accesses");
  expect_reason(derived("branch", "", {0, 0, 0}), "did not occur");
  EXPECT_THROW(events_of_set("caches"), Failure);
}

}  // namespace
}  // namespace counters::engine
