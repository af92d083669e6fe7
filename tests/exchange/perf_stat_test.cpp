#include "reading.hpp"

namespace counters::exchange {
namespace {

v1::Case counts_in(const std::string& text) { return run_in(text).cases(0); }

TEST(PerfStat, ReadsCountsAmongTheProgramsOutput) {
  const v1::Case read = counts_in(fixture("perf.csv"));
  EXPECT_EQ(read.key(), "perf-stat");
  EXPECT_THAT(read.metric_order(), ElementsAre("task-clock", "page-faults", "cycles", "wall-time",
                                               "software/config=3,period=1000/"));
  EXPECT_EQ(metric_of(read, "task-clock").median(), 1.55e6);
  EXPECT_EQ(metric_of(read, "task-clock").unit(), "ns");
  EXPECT_EQ(metric_of(read, "task-clock").scope(), v1::ALL);
  EXPECT_EQ(metric_of(read, "page-faults").median(), 60);
  EXPECT_EQ(metric_of(read, "page-faults").scope(), v1::USER);
  EXPECT_EQ(metric_of(read, kWallTime).median(), 2265082);
  const v1::Metric& cycles = metric_of(read, "cycles");
  EXPECT_EQ(cycles.source(), v1::UNAVAILABLE);
  EXPECT_FALSE(cycles.has_median());
  EXPECT_EQ(cycles.reason(), "perf reported <not supported>");
}

TEST(PerfStat, AnySeparatorGivesTheSameResults) {
  const std::string text = fixture("perf-repeated.csv");
  for (const char* separator : {",", "\t", " ", "|", ":", " | ", "::", "-", "_", "\u00a6"}) {
    EXPECT_EQ(run_in(replaced(text, ";", separator)).id(), run_in(text).id()) << separator;
  }
  EXPECT_EQ(run_in(replaced(text, ".", ",")).id(), run_in(text).id());
  const v1::Case spaced = counts_in(fixture("perf-spaces.txt"));
  EXPECT_EQ(spaced.metrics_size(), 8);
  EXPECT_EQ(metric_of(spaced, "page-faults").median(), 49);
}

TEST(PerfStat, NotesMeansAndEstimates) {
  const v1::Metric mean = metric_of(counts_in(fixture("perf-repeated.csv")), "page-faults");
  EXPECT_EQ(mean.median(), 49);
  EXPECT_EQ(mean.samples(), 1);
  EXPECT_THAT(mean.note(), HasSubstr("mean"));
  const v1::Case scaled = counts_in(
      "10,,cycles,5,100.00,,\n,,,,0.50,stalled cycles per insn\n<not counted>,,branches,0,0.00,,\n"
      "12,,cycles,5,49.90,,\n");
  EXPECT_THAT(kept_values(scaled, "cycles"), ElementsAre(10, 12));
  EXPECT_EQ(metric_of(scaled, "cycles").note(),
            "an estimate: perf scaled it from 49.9% of the time");
  EXPECT_EQ(metric_of(scaled, "branches").reason(), "perf reported <not counted>");
}

TEST(PerfStat, EachOutputIsASample) {
  const v1::Run run = run_in(fixture("perf-appended.tsv"));
  EXPECT_THAT(kept_values(run.cases(0), "page-faults"), ElementsAre(46, 46, 45));
  EXPECT_EQ(run.submitted().seconds(), 1798722102);
  EXPECT_THAT(kept_values(counts_in(fixture("perf.csv") + fixture("perf.csv")), "page-faults"),
              ElementsAre(60, 60));
  EXPECT_THAT(counts_in("# started on x\n1,,a,5,100.00\n2,,a,5,100.00\n").metric_order(),
              ElementsAre("a", "a (2)"));
}

TEST(PerfStat, ADurationOfZeroIsNoTime) {
  const std::string none =
      "0,,duration_time,1,100.00,,\n750.25,msec,task-clock,750250000,100.00,,\n";
  const v1::Case read = counts_in(none);
  const v1::Metric& time = metric_of(read, kWallTime);
  EXPECT_FALSE(time.has_median());
  EXPECT_FALSE(time.has_note());
  EXPECT_EQ(time.source(), v1::UNAVAILABLE);
  EXPECT_THAT(time.reason(), HasSubstr("duration_time of 0"));
  EXPECT_THAT(kept_values(read, kWallTime), IsEmpty());
  EXPECT_EQ(metric_of(read, "task-clock").median(), 750.25e6);

  const v1::Case mixed = counts_in(none + none + replaced(none, "0,,dur", "800,ns,dur"));
  EXPECT_EQ(metric_of(mixed, kWallTime).median(), 800);
  EXPECT_THAT(metric_of(mixed, kWallTime).note(), HasSubstr("some samples have no value"));
  EXPECT_EQ(metric_of(counts_in("<not counted>,ns,duration_time,0,100.00,,\n"), kWallTime).reason(),
            "perf reported <not counted>");
}

TEST(PerfStat, ImpossibleCountsAreDoubted) {
  const std::string counts = "5000000000,,instructions,9,100.00,,\n2000000,,cycles,9,100.00,,\n";
  const v1::Run run = run_in(counts);
  EXPECT_THAT(metric_of(run.cases(0), "cycles").doubt(), HasSubstr("impossible"));
  EXPECT_THAT(metric_of(run.cases(0), kInstructions).doubt(), HasSubstr("impossible"));
  ASSERT_EQ(run.warnings_size(), 1);
  EXPECT_EQ(run.warnings(0).code(), "impossible-counts");

  const v1::Run sound = run_in(replaced(counts, "2000000,", "2000000000,"));
  EXPECT_FALSE(metric_of(sound.cases(0), "cycles").has_doubt());
  EXPECT_THAT(sound.warnings(), IsEmpty());
}

TEST(PerfStat, ScopesNeverMix) {
  const v1::Case read = counts_in(
      "1,,cycles:u,5,100.00\n2,,cycles:k,5,100.00\n3,,branches:kp,5,100.00\n"
      "4,,cpu_core/slots/u,5,100.00\n5,,cpu_atom/slots:u/"
      ",5,100.00\n6,,sched:sched_wakeup,5,100.00\n");
  EXPECT_THAT(read.metric_order(),
              ElementsAre("cycles:u", "cycles:k", "branches:p", "cpu_core/slots/",
                          "cpu_atom/slots/", "sched:sched_wakeup"));
  EXPECT_EQ(metric_of(read, "branches:p").scope(), v1::KERNEL);
  EXPECT_EQ(metric_of(read, "cpu_atom/slots/").scope(), v1::USER);
}

TEST(PerfStat, RefusesCountsThatAreSplitUp) {
  for (const std::string& text :
       {fixture("perf-intervals.csv"), std::string("CPU0,53,,page-faults,1435387,100.00,,\n"),
        std::string("S0-D0-C0,1,54,,page-faults,1449313,100.00,,\n"),
        std::string("  0.1,CPU0,53,,page-faults,1435387,100.00,,\n")}) {
    EXPECT_THAT(refusal_for(text), StartsWith("1: counts by interval, CPU")) << text;
  }
}

TEST(PerfStat, ADamagedLineIsNamed) {
  for (const char* line : {"12x3,,cycles,5,100.00,,\n", "-3,,cycles,5,100.00,,\n", "3,,cyc\n", "3",
                           ",,cycles,5,100.00,,\n", "1,234,,cycles,5,100.00,,\n",
                           "3,,,5,100.00,,\n", "<not supported>,,cycles\n", "1.5,ms"}) {
    EXPECT_THAT(refusal_for(std::string("1,,faults,5,100.00,,\n") + line), StartsWith("2: "))
        << line;
  }
  EXPECT_THAT(refusal_for("1,55,msec,task-clock,1554150,100,00,0,686,CPUs utilized\n"),
              StartsWith("1: decimal commas"));
  EXPECT_THAT(refusal_for("1.55.msec.task-clock.1554150.100.00.0.686.CPUs utilized\n"),
              StartsWith("1: decimal points"));
}

}  // namespace
}  // namespace counters::exchange
