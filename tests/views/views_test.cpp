#include "views/text/views.hpp"

#include <gmock/gmock.h>

#include <sstream>

#include "tests/support/text_format.hpp"
#include "views/document/json.hpp"
#include "views/document/numbers.hpp"

namespace counters::views {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

void add_case(v1::Run& run, const std::string& variant, double wall_ns,
              const std::vector<std::pair<std::string, std::string>>& metrics) {
  run.mutable_spec()->mutable_sum()->add_variants(variant);
  v1::Case& added = *run.add_cases();
  added.set_name("sum/" + variant + "/u8/1K");
  added.mutable_parameters()->insert({{"variant", variant}, {"size", "1024"}, {"threads", "1"}});
  const auto add = [&](const std::string& name, const std::string& metric) {
    added.add_metric_order(name);
    (*added.mutable_metrics())[name] = from_text<v1::Metric>(metric);
  };
  add("wall-time", "source: SOFTWARE unit: 'ns' median: " + std::to_string(wall_ns) + " low: " +
                       std::to_string(wall_ns * 0.9) + " high: " + std::to_string(wall_ns));
  add("throughput", "source: SOFTWARE unit: 'bytes/s' median: 12.5e9");
  for (const auto& [name, metric] : metrics) add(name, metric);
}

std::size_t widest_line(const std::string& text) {
  std::istringstream lines(text);
  std::ptrdiff_t widest = 0;
  for (std::string line; std::getline(lines, line);) {
    widest = std::max(widest, std::ssize(line) - std::ranges::count(line, '\xb1'));
  }
  return widest;
}

TEST(Numbers, HaveThreeDigitsAcrossACarry) {
  EXPECT_EQ(quantity(999.4, "ns"), "999 ns");
  EXPECT_EQ(quantity(999.6, "ns"), "1.00 us");
  EXPECT_EQ(quantity(9.996e9, "bytes/s"), "10.0 GB/s");
  EXPECT_EQ(quantity(7.2e12, "ns"), "7200 s");
  EXPECT_EQ(quantity(3 << 20, "bytes"), "3.00 MiB");
  EXPECT_EQ(significant(0.00002), "2e-05");
  EXPECT_EQ(grouped(2441407), "2,441,407");
}

TEST(RunTable, MarksEveryStandInAndExplainsTheMarksInOneLine) {
  v1::Run run;
  for (const auto& [variant, ns] : {std::pair{"unoptimized", 8000}, {"scalar", 2000}}) {
    add_case(run, variant, ns,
             {{"cycles", "source: ESTIMATED median: 1234567"},
              {"instructions", "source: TRACED median: 123456789"},
              {"ipc", "source: ESTIMATED median: 2.5"},
              {"page-faults", "source: SOFTWARE median: 2441407"},
              {"frequency", "source: ESTIMATED unit: 'Hz' median: 3.2e9"}});
  }
  const std::string text = to_text(describe(run));
  EXPECT_THAT(text, ContainsRegex("unoptimized +8.00 us +±1.% +12.5 GB/s +0.250x +~1.23M "
                                  "+\\*123,456,789 +~2.50 +2,441,407 +~3.20 GHz\n"));
  EXPECT_THAT(text, ContainsRegex("\n~ estimated[^\n]*; \\* traced[^\n]*\n"));
  EXPECT_LE(widest_line(text), 100);
}

TEST(RunTable, CountsNeedNoLegendAndAMissingOneHasItsReason) {
  v1::Run run;
  add_case(run, "avx2", 100,
           {{"cycles", "source: HARDWARE median: 320"},
            {"branch-misses", "source: UNAVAILABLE reason: 'no such counter'"}});
  const std::string text = to_text(describe(run));
  EXPECT_THAT(text, ContainsRegex(" 320 +n/a\n"));
  EXPECT_THAT(text, HasSubstr("branch-misses: n/a, as no such counter"));
  EXPECT_THAT(text, Not(HasSubstr("estimated")));
  EXPECT_THAT(to_csv(records(run)),
              HasSubstr(",branch-misses,,,,,0,,UNAVAILABLE,,no such counter,"));
}

TEST(RunTable, ManyEventsGoOnBelow) {
  std::vector<std::pair<std::string, std::string>> metrics;
  for (char last = 'a'; last <= 'z'; ++last) {
    metrics.emplace_back(std::string("some-long-event-") + last, "source: SCALED median: 5");
  }
  v1::Run run;
  add_case(run, "scalar", 100, metrics);
  const std::string text = to_text(describe(run));
  for (const auto& metric : metrics) EXPECT_THAT(text, HasSubstr(metric.first));
  EXPECT_THAT(text, HasSubstr("^5.00"));
  EXPECT_LE(widest_line(text), 100);
}

TEST(Verification, SaysWhatFailedAndOnWhatButNotWhere) {
  const std::string text = to_text(describe(from_text<v1::Diagnosis>(R"(
      verified_by: '1.2.3'
      host { name: 'build-7' architecture: 'x86_64' core_pmus: 'cpu' virtual_machine: false }
      checks { name: 'read()' outcome: OK }
      checks { name: 'multiplexing' outcome: FAILED finding: '0 instructions' })")));
  EXPECT_THAT(text, HasSubstr("counters 1.2.3, x86_64, bare metal, PMU cpu"));
  EXPECT_THAT(text, ContainsRegex("multiplexing +failed +0 instructions"));
  EXPECT_THAT(text, HasSubstr("1 ok, 0 limited, 1 failed, 0 skipped. Do not trust"));
  EXPECT_THAT(text, Not(HasSubstr("build-7")));
}

TEST(Json, PrintsATrueZeroAndLeavesOutAMissingValue) {
  EXPECT_THAT(to_json(from_text<v1::Metric>("median: 0")), HasSubstr("\"median\": 0"));
  EXPECT_THAT(to_json(from_text<v1::Metric>("reason: 'x'")), Not(HasSubstr("median")));
}

TEST(UsersText, StaysTextInEveryFormat) {
  const Grid grid{{{"label"}, {"change", Column::kRight}},
                  {{"=cmd|'x'", "-1"}, {" @a,\"b\"", "2"}, {"<b>*x*\x1b[2J", "3"}}};
  EXPECT_EQ(to_csv(grid), "label,change\n'=cmd|'x',-1\n\"' @a,\"\"b\"\"\",2\n<b>*x*\\x1b[2J,3\n");
  EXPECT_THAT(to_markdown({grid}), HasSubstr(R"(| =cmd\|'x' | -1 |)"));
  EXPECT_THAT(to_markdown({grid}), HasSubstr(R"(| \<b\>\*x\*\\x1b\[2J | 3 |)"));
  EXPECT_THAT(to_markdown({grid}), Not(HasSubstr("@a")));
  EXPECT_THAT(to_text({grid}), Not(HasSubstr("\x1b")));
}

}  // namespace
}  // namespace counters::views
