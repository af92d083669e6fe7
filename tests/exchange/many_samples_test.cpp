// Files with more samples than there is room for as Sample messages.
#include <google/protobuf/util/message_differencer.h>

#include "reading.hpp"

namespace counters::exchange {
namespace {

constexpr int kMany = 100'001;

/// The first result has that many times, of 1 to 5 s in turn. The second has two.
std::string hyperfine_with_times(int count) {
  std::string times = "1";
  for (int index = 1; index < count; ++index) times += fmt::format(",{}", 1 + index % 5);
  return R"({"results": [{"command": "many", "user": 1, "times": [)" + times +
         R"(]}, {"command": "few", "times": [1, 2]}]})";
}

TEST(ManySamples, StayInTheirMetricInOrder) {
  const v1::Run run = run_in(hyperfine_with_times(kMany));
  EXPECT_THAT(run.cases(0).samples(), IsEmpty());
  const v1::Metric& time = metric_of(run.cases(0), kWallTime);
  EXPECT_EQ(time.samples(), kMany);
  EXPECT_EQ(time.median(), 3e9);
  const std::vector<double> values = kept_values(run.cases(0), kWallTime);
  ASSERT_EQ(values.size(), kMany);
  EXPECT_THAT(std::vector(values.begin(), values.begin() + 6),
              ElementsAre(1e9, 2e9, 3e9, 4e9, 5e9, 1e9));
  EXPECT_THAT(kept_values(run.cases(0), kUserTime), IsEmpty());
  EXPECT_EQ(run.cases(1).samples_size(), 2);
}

TEST(ManySamples, AUsualFileKeepsItsSamples) {
  const v1::Case read = run_in(hyperfine_with_times(50'000)).cases(0);
  EXPECT_EQ(read.samples_size(), 50'000);
  EXPECT_THAT(metric_of(read, kWallTime).values(), IsEmpty());
}

TEST(ManySamples, WhatGoTestPrintsWithBenchmemKeepsItsIterations) {
  std::string text;
  for (int index = 0; index < kMany; ++index) {
    text += "BenchmarkEncode-8   \t 1000000\t      1043 ns/op\t     112 B/op\t       2 allocs/op\n";
  }
  const v1::Case read = run_in(text).cases(0);
  ASSERT_EQ(read.samples_size(), kMany);
  EXPECT_EQ(read.samples(kMany - 1).calls(), 1'000'000);
}

TEST(ManySamples, HaveTheIdThatVersion01GaveThem) {
  EXPECT_EQ(run_in(hyperfine_with_times(kMany)).id(), "f546502b7d7458d4b5f9b8ccff883c11");
}

TEST(ManySamples, AreExportedWithoutLoss) {
  const v1::Run run = run_in(hyperfine_with_times(kMany));
  const std::string text = to_export(set_of({run}));
  EXPECT_TRUE(google::protobuf::util::MessageDifferencer::Equals(run_in(text), run));
  EXPECT_THAT(refusal_for(replaced(text, "\"values\":[", "\"values\":[7,")),
              HasSubstr("wall-time of many has more or fewer values"));
  EXPECT_THAT(refusal_for(replaced(text, "\"values\":[1000000000", "\"values\":[NaN")),
              HasSubstr("wall-time of many is not a finite number"));
}

TEST(ManySamples, AreEachWrittenOnceInGosFormat) {
  std::string text = "BenchmarkA 1 5 ns/op 7 rare/op\n";
  for (int index = 1; index < kMany; ++index) text += fmt::format("BenchmarkA 1 {} ns/op\n", index);
  const v1::Run run = run_in(text);
  ASSERT_THAT(run.cases(0).samples(), IsEmpty());
  const v1::Case back = run_in(to_go_format(set_of({run}))).cases(0);
  EXPECT_EQ(kept_values(back, kWallTime), kept_values(run.cases(0), kWallTime));
  EXPECT_THAT(kept_values(back, "rare/op"), ElementsAre(7));
}

}  // namespace
}  // namespace counters::exchange
