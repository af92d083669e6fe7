// perf stat's table and its JSON.
#include "reading.hpp"

namespace counters::exchange {
namespace {

constexpr char kPerfTable[] = R"(
 Performance counter stats for './app':

          1,234.50 msec task-clock:u         #    0.998 CPUs utilized
     4,000,000,000      cycles:u             #    3.240 GHz                (49.90%)
     5,000,000,000      instructions:u       #    1.25  insn per cycle
                                             #    0.10  stalled cycles per insn  (75.00%)
   <not supported>      branches:u
                        TopdownL1            #     20.1 %  tma_retiring
                75      page-faults:u

       1.237094154 seconds time elapsed

       1.200000000 seconds user
       0.030000000 seconds sys
)";

TEST(PerfTable, ReadsCountsAndTimes) {
  const v1::Case read = run_in_any_form(kPerfTable).cases(0);
  EXPECT_EQ(read.key(), "perf-stat");
  EXPECT_EQ(metric_of(read, kWallTime).median(), 1237094154);
  EXPECT_EQ(metric_of(read, kUserTime).median(), 1.2e9);
  EXPECT_EQ(metric_of(read, kSystemTime).scope(), v1::KERNEL);
  EXPECT_EQ(metric_of(read, kTaskClock).median(), 1234.5e6);
  EXPECT_EQ(metric_of(read, kCycles).median(), 4e9);
  EXPECT_EQ(metric_of(read, kCycles).scope(), v1::USER);
  EXPECT_THAT(metric_of(read, kCycles).note(), HasSubstr("49.9%"));
  EXPECT_THAT(metric_of(read, kInstructions).note(), HasSubstr("75%"));
  EXPECT_EQ(metric_of(read, kBranches).reason(), "perf reported <not supported>");
}

TEST(PerfTable, AnyLocaleGivesTheSameResults) {
  const std::string id = run_in(kPerfTable).id();
  for (const auto& [group, point] :
       {std::pair{"", "."}, {".", ","}, {"\u202f", ","}, {" ", ","}, {"\u2019", "."}}) {
    const std::string text =
        replaced(replaced(replaced(kPerfTable, ",", "_"), ".", point), "_", group);
    EXPECT_EQ(run_in(text).id(), id) << text;
  }
}

TEST(PerfTable, OutputsOfOneCommandAreSamples) {
  const std::string text = kPerfTable;
  EXPECT_THAT(kept_values(run_in(text + text).cases(0), kPageFaults), ElementsAre(75, 75));
  EXPECT_THAT(names_in(run_in(text + replaced(text, "app", "other") + text)),
              ElementsAre("./app", "./other"));
}

TEST(PerfTable, RepeatsGiveOneMean) {
  const v1::Case read = run_in(R"( Performance counter stats for 'true' (2 runs):
                76      faults                 ( +-  1.32% )
         # Table of individual measurements:
         0.0164082 (-0.0000174) #
         # Final result:
         0.0164256 +- 0.0000174 seconds time elapsed  ( +-  0.11% ))")
                            .cases(0);
  EXPECT_THAT(kept_values(read, kWallTime), ElementsAre(16425600));
  EXPECT_EQ(metric_of(read, "faults").note(), "each sample is the mean of perf stat -r");
}

TEST(PerfTable, RefusesWhatIsDamagedOrSplitUp) {
  const auto with = [](const char* row) { return refusal_for(replaced(kPerfTable, " 75  ", row)); };
  EXPECT_THAT(with("7x5 "), StartsWith("10: this line of perf stat is damaged"));
  EXPECT_THAT(with("7,5 "), StartsWith("10: this line of perf stat is damaged"));
  EXPECT_THAT(with("CPU0 75 "), StartsWith("10: counts by interval"));
  EXPECT_THAT(refusal_for(std::string(kPerfTable, 200)), HasSubstr("cut short"));
}

constexpr char kPerfJson[] =
    R"({"counter-value" : "0.838300", "unit" : "msec", "event" : "task-clock", )"
    R"("event-runtime" : 838300, "pcnt-running" : 50.00, "metric-value" : 0.05})"
    "\n"
    R"({"counter-value" : "<not counted>", "unit" : "", "event" : "cycles", "event-runtime" : 0})"
    "\n";

TEST(PerfJson, EachLineIsACount) {
  const v1::Case read = run_in_any_form(std::string(kPerfJson) + kPerfJson).cases(0);
  EXPECT_THAT(kept_values(read, kTaskClock), ElementsAre(838300, 838300));
  EXPECT_THAT(metric_of(read, kTaskClock).note(), HasSubstr("50%"));
  EXPECT_EQ(metric_of(read, kCycles).reason(), "perf reported <not counted>");
  EXPECT_THAT(kept_values(run_in(replaced(kPerfJson, "0.838300\", \"unit\" : \"msec",
                                          "838300.000000\", \"unit\" : \""))
                              .cases(0),
                          kTaskClock),
              ElementsAre(838300));
  EXPECT_THAT(refusal_for(replaced(kPerfJson, "{", "{\"cpu\" : \"0\", ")),
              StartsWith("1: counts by interval"));
  EXPECT_THAT(refusal_for(replaced(kPerfJson, ".", ",")), HasSubstr("LC_ALL=C"));
}

}  // namespace
}  // namespace counters::exchange
