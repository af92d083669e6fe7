// pytest-benchmark, JMH, Catch2, and the generic formats of Bencher and github-action-benchmark.
#include "reading.hpp"

namespace counters::exchange {
namespace {

constexpr char kPytestJson[] = R"({
"machine_info": {"node": "ci", "machine": "x86_64", "cpu": {"brand_raw": "Z80"}},
"benchmarks": [
{"name": "test_sum[10]", "fullname": "a.py::test_sum[10]",
 "stats": {"median": 0.5, "data": [0.25, 0.75], "iterations": 5}},
{"name": "test_same", "fullname": "a.py::test_same",
 "stats": {"median": 1, "data": [1], "iterations": 1}},
{"name": "test_same", "fullname": "b.py::test_same",
 "stats": {"median": 2, "data": [2], "iterations": 1}}],
"datetime": "1970-01-01T00:01:00.136796"})";

TEST(PytestBenchmark, RoundsAreSamples) {
  const v1::Run run = run_in_any_form(kPytestJson);
  EXPECT_THAT(names_in(run), ElementsAre("test_sum[10]", "a.py::test_same", "b.py::test_same"));
  EXPECT_EQ(run.cases(0).key(), "a.py::test_sum[10]");
  EXPECT_THAT(times_in(run, "test_sum[10]"), ElementsAre(0.25e9, 0.75e9));
  EXPECT_EQ(run.cases(0).samples(0).calls(), 5);
  EXPECT_EQ(run.host().cpu_model(), "Z80");
  EXPECT_EQ(run.submitted().seconds(), 60);
  EXPECT_THAT(run.warnings(), IsEmpty());
  EXPECT_THAT(refusal_for(replaced(kPytestJson, "0.75", "-1")), StartsWith("5: \"data\" must be"));
}

TEST(PytestBenchmark, WithoutDataTheMedianStands) {
  const v1::Run run = run_in(replaced(kPytestJson, "\"data\"", "\"other\""));
  EXPECT_THAT(times_in(run, "test_sum[10]"), ElementsAre(0.5e9));
  EXPECT_THAT(run.warnings(0).message(), HasSubstr("--benchmark-save-data"));
}

constexpr char kJmhJson[] = R"([
{"benchmark": "a.Fill", "mode": "avgt", "threads": 1, "params": {"size": "10"},
 "primaryMetric": {"score": 4, "scoreError": "NaN", "scoreUnit": "us/op",
                   "rawData": [[1, 3], [5, 7]]},
 "secondaryMetrics": {
   "\u00b7gc.alloc.rate.norm": {"score": 96, "scoreUnit": "B/op", "rawData": [[96], [96]]},
   "gc.alloc.rate": {"score": 2, "scoreUnit": "MB/sec", "rawData": [[2], []]},
   "reader": {"score": 1, "scoreUnit": "ops/ms", "rawData": [[], []]},
   "stack": {"score": "NaN", "scoreUnit": "---", "rawData": [["NaN"], ["+INF"]]}}},
{"benchmark": "a.Fill", "mode": "thrpt", "params": {"size": "10"},
 "primaryMetric": {"score": 2, "scoreUnit": "ops/ms", "rawData": [[1.0E0, 3]]}},
{"benchmark": "a.Wait", "mode": "sample",
 "primaryMetric": {"score": 2, "scoreUnit": "ms/op",
                   "rawDataHistogram": [[[[1, 3], [5, 1]], [[4, 1]]]]}},
{"benchmark": "a.Once", "mode": "ss",
 "primaryMetric": {"score": 2, "scoreUnit": "s/op", "rawData": []}}])";

TEST(Jmh, AForkIsASample) {
  const v1::Run run = run_in_any_form(kJmhJson);
  EXPECT_THAT(names_in(run),
              ElementsAre("a.Fill [size=10] avgt", "a.Fill [size=10] thrpt", "a.Wait", "a.Once"));
  EXPECT_THAT(kept_values(run.cases(0), kWallTime), ElementsAre(2000, 6000));
  EXPECT_EQ(metric_of(run.cases(1), "ops/s").median(), 2000);
  EXPECT_TRUE(metric_of(run.cases(1), "ops/s").higher_is_better());
  EXPECT_THAT(times_in(run, "a.Wait"), ElementsAre(3e6));
  EXPECT_EQ(metric_of(run.cases(3), kWallTime).median(), 2e9);
  EXPECT_THAT(run.warnings(0).message(), HasSubstr("-f 4"));
  EXPECT_THAT(refusal_for(replaced(kJmhJson, "[5, 7]", "[5, \"x\"]")), StartsWith("4: "));
}

TEST(Jmh, SecondaryMetricsKeepTheirNames) {
  const v1::Case read = run_in(kJmhJson).cases(0);
  EXPECT_THAT(kept_values(read, "gc.alloc.rate.norm"), ElementsAre(96, 96));
  EXPECT_THAT(kept_values(read, "gc.alloc.rate"), ElementsAre(2 << 20));
  EXPECT_EQ(metric_of(read, "reader").median(), 1000);
  EXPECT_TRUE(metric_of(read, "reader").higher_is_better());
  EXPECT_EQ(metric_of(read, "stack").source(), v1::UNAVAILABLE);
}

constexpr char kCatchXml[] = R"(<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="tests">
  <TestCase name="sums">
    <BenchmarkResults name="vector&lt;int>" samples="5" iterations="7">
      <!-- All values in nano seconds -->
      <mean value="5.5e+01" lowerBound="43" upperBound="68" ci="0.95"/>
    </BenchmarkResults>
    <Section name="small">
printed: a < b & c
      <BenchmarkResults name="add" samples="5" iterations="1"><mean value="12"/></BenchmarkResults>
    </Section>
    <BenchmarkResults name="add"><failed message="no device"/></BenchmarkResults>
  </TestCase>
</Catch2TestRun>
)";

TEST(Catch2, ReadsMeansAndFailuresOfBothVersions) {
  const std::string text = replaced(kCatchXml, "a < b", "a");
  const v1::Run run = run_in_any_form(text);
  EXPECT_THAT(names_in(run), ElementsAre("vector<int>", "sums/small/add", "sums/add"));
  EXPECT_EQ(run.cases(0).key(), "sums/vector<int>");
  EXPECT_EQ(run.cases(0).samples(0).calls(), 35);
  EXPECT_EQ(run.cases(2).failure(), "failed: no device");
  EXPECT_EQ(run.warnings(0).code(), "few-samples");
  EXPECT_THAT(times_in(run_in(text + text), "vector<int>"), ElementsAre(55, 55));
  const std::string second = replaced(replaced(text, "<Catch2TestRun", "<Catch name='a'><Group"),
                                      "</Catch2TestRun>", "</Group></Catch>");
  EXPECT_EQ(run_in(second).id(), run.id());
}

TEST(Catch2, DamageIsNamed) {
  EXPECT_THAT(refusal_for(kCatchXml), AllOf(StartsWith("9: "), HasSubstr("--out FILE")));
  const std::string text = replaced(kCatchXml, "a < b", "a");
  EXPECT_THAT(refusal_for(text.substr(0, 200)), StartsWith("2: Catch2's XML is cut short"));
  EXPECT_THAT(refusal_for(replaced(text, "\"12\"", "\"1,2\"")),
              HasSubstr("mean of sums/small/add"));
  const std::string deep = replaced(std::string(1000, '.'), ".", "<a>");
  EXPECT_THAT(refusal_for(replaced(text, "printed", deep)), HasSubstr("nested more than"));
}

TEST(GenericJson, BencherHasMeasures) {
  const std::string text = R"({"a": {"latency": {"value": 88, "lower_value": 87},
    "depth": {"value": 3}}, "b": {"throughput": {"value": 5}}})";
  const v1::Run run = run_in_any_form(text);
  EXPECT_THAT(run.cases(0).metric_order(), ElementsAre("wall-time", "depth"));
  EXPECT_TRUE(metric_of(run.cases(1), "ops/s").higher_is_better());
  EXPECT_EQ(run.warnings(0).code(), "few-samples");
  EXPECT_THAT(times_in(run_in(text + "\n" + text), "a"), ElementsAre(88, 88));
  EXPECT_THAT(refusal_for(replaced(text, "5", "\"5\"")), StartsWith("2: \"value\" must be"));
  EXPECT_THAT(refusal_for(text + "\n" + text.substr(0, 30)), HasSubstr("cut short"));
}

TEST(GenericJson, TheActionsUnitsNameTheMetrics) {
  const v1::Run run = run_in_any_form(R"([{"name": "a", "unit": "ms", "value": 2, "range": "3"},
    {"name": "a", "unit": "Megabytes", "value": 150}, {"name": "b", "unit": "req/min", "value": 60},
    {"name": "a", "unit": "s", "value": 1}])");
  EXPECT_THAT(names_in(run), ElementsAre("a", "b", "a (2)"));
  EXPECT_THAT(times_in(run, "a"), ElementsAre(2e6));
  EXPECT_EQ(metric_of(run.cases(0), "Megabytes").median(), 150);
  EXPECT_DOUBLE_EQ(metric_of(run.cases(1), "req/s").median(), 1);
  EXPECT_THAT(refusal_for(R"([{"name": "a", "unit": "ms", "value": -2}])"), HasSubstr("0 or more"));
}

TEST(GenericJson, AValueThatIsNoNumberIsAbsent) {
  for (const char* value : {"null", "NaN"}) {
    const v1::Run run =
        run_in(fmt::format(R"([{{"name": "a", "unit": "ms", "value": {}}}])", value));
    EXPECT_EQ(metric_of(run.cases(0), kWallTime).source(), v1::UNAVAILABLE);
  }
}

TEST(GenericJson, ALogLineOfThatShapeHidesNoOtherResults) {
  const std::string line = "{\"pool\": {\"latency\": {\"value\": 4}}}\n";
  EXPECT_EQ(run_in(line + fixture("go.txt")).id(), run_in(fixture("go.txt")).id());
}

}  // namespace
}  // namespace counters::exchange
