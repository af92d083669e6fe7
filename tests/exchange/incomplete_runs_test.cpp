// Exports that were edited by hand, and lack something that `show` would print.
#include <functional>

#include "reading.hpp"
#include "tests/support/text_format.hpp"

namespace counters::exchange {
namespace {

v1::Run whole_sum() {
  return from_text<v1::Run>(R"pb(
    id: "0123456789abcdef0123456789abcdef"
    state: DONE
    submitted { seconds: 1700000000 }
    host { architecture: "x86_64" }
    spec { sum { variants: "scalar" type: "u8" sizes: 4096 fill: "ones" } }
    cases {
      name: "a"
      key: "a"
      parameters { key: "variant" value: "scalar" }
      parameters { key: "type" value: "u8" }
      parameters { key: "size" value: "4096" }
      parameters { key: "fill" value: "ones" }
      parameters { key: "threads" value: "1" }
      cpus: 1
      result: "4096"
      metric_order: "wall-time"
      metrics {
        key: "wall-time"
        value { source: SOFTWARE unit: "ns" median: 5 low: 4 high: 6 samples: 1 }
      }
      setup {
        key: "wall-time"
        value { source: SOFTWARE unit: "ns" median: 9 }
      }
      samples { values { key: "wall-time" value: 5 } }
    })pb");
}

v1::Run whole_suite() {
  v1::Run run = whole_sum();
  run.MergeFrom(from_text<v1::Run>(R"pb(
    spec { suite { benchmarks { command { commands { arguments: "a" display: "a" } } } } }
    comparison {
      verdict: SAME
      metric: "wall-time"
      sides: [ "x", "y" ]
      rows { base_case: "a" new_case: "a" metric: "wall-time" verdict: SAME side: 1 }
    })pb"));
  return run;
}

using Edit = std::function<void(v1::Run&)>;

void expect_refusal(v1::Run run, const std::string& part, const Edit& edit) {
  edit(run);
  EXPECT_THAT(refusal_for(to_export(set_of({run}))), AllOf(StartsWith("2: "), HasSubstr(part)));
}

v1::Case& only_case(v1::Run& run) { return *run.mutable_cases(0); }
v1::Metric& time_of(v1::Run& run) { return (*only_case(run).mutable_metrics())[kWallTime]; }
v1::Comparison::Row& row_of(v1::Run& run) { return *run.mutable_comparison()->mutable_rows(0); }

TEST(IncompleteRuns, WholeOnesAreRead) {
  EXPECT_EQ(runs_in(to_export(set_of({whole_sum(), whole_suite()}))).size(), 2);
}

TEST(IncompleteRuns, OneThatEndedBeforeItStartedNeedsNoFiguresOrHost) {
  v1::Run run = whole_sum();
  run.set_state(v1::CANCELLED);
  run.clear_host();
  only_case(run) = from_text<v1::Case>(R"pb(name: "a" key: "a")pb");
  EXPECT_EQ(run_in(to_export(set_of({run}))).state(), v1::CANCELLED);
}

TEST(IncompleteRuns, ARunNeedsItsWorkloadTimeAndCases) {
  const v1::Run sum = whole_sum();
  expect_refusal(sum, "no spec with a workload", [](v1::Run& run) { run.clear_spec(); });
  expect_refusal(sum, "no spec with a workload",
                 [](v1::Run& run) { run.mutable_spec()->clear_sum(); });
  expect_refusal(sum, "lacks its type",
                 [](v1::Run& run) { run.mutable_spec()->mutable_sum()->Clear(); });
  expect_refusal(sum, "no commands", [](v1::Run& run) { run.mutable_spec()->mutable_command(); });
  expect_refusal(sum, "its arguments",
                 [](v1::Run& run) { run.mutable_spec()->mutable_command()->add_commands(); });
  expect_refusal(sum, "no benchmarks", [](v1::Run& run) { run.mutable_spec()->mutable_suite(); });
  expect_refusal(sum, "the tool", [](v1::Run& run) { run.mutable_spec()->mutable_imported(); });
  expect_refusal(sum, "submitted", [](v1::Run& run) { run.clear_submitted(); });
  expect_refusal(sum, "no cases", [](v1::Run& run) { run.clear_cases(); });
  expect_refusal(sum, "no host", [](v1::Run& run) { run.clear_host(); });
  expect_refusal(sum, "no message", [](v1::Run& run) { run.add_warnings(); });
  expect_refusal(sum, "no message", [](v1::Run& run) { run.mutable_error(); });
}

TEST(IncompleteRuns, ACaseNeedsWhatItsTableShows) {
  const v1::Run sum = whole_sum();
  expect_refusal(sum, "no result", [](v1::Run& run) { only_case(run).clear_result(); });
  expect_refusal(sum, "no parameter", [](v1::Run& run) { only_case(run).clear_parameters(); });
  expect_refusal(sum, "no setup", [](v1::Run& run) { only_case(run).clear_setup(); });
  expect_refusal(sum, "no cpus", [](v1::Run& run) { only_case(run).clear_cpus(); });
  expect_refusal(sum, "no metrics", [](v1::Run& run) { only_case(run).clear_metrics(); });
  expect_refusal(sum, "not in metric_order",
                 [](v1::Run& run) { only_case(run).clear_metric_order(); });
  expect_refusal(sum, "not in metrics", [](v1::Run& run) { only_case(run).add_metric_order("b"); });
  expect_refusal(sum, "twice", [](v1::Run& run) { only_case(run).add_metric_order(kWallTime); });
}

TEST(IncompleteRuns, AMetricNeedsAValueWithASourceOrAReason) {
  const v1::Run sum = whole_sum();
  expect_refusal(sum, "wall-time of a has neither",
                 [](v1::Run& run) { time_of(run).clear_median(); });
  expect_refusal(sum, "no source", [](v1::Run& run) { time_of(run).clear_source(); });
  expect_refusal(sum, "its unit", [](v1::Run& run) { time_of(run).clear_unit(); });
  expect_refusal(sum, "above its high", [](v1::Run& run) { time_of(run).set_low(7); });
  expect_refusal(sum, "count twice", [](v1::Run& run) { time_of(run).add_values(5); });
}

TEST(IncompleteRuns, AComparisonNeedsItsVerdictsCasesAndSides) {
  const v1::Run suite = whole_suite();
  expect_refusal(suite, "lacks its verdict",
                 [](v1::Run& run) { run.mutable_comparison()->clear_verdict(); });
  expect_refusal(suite, "lacks its verdict", [](v1::Run& run) { row_of(run).clear_verdict(); });
  expect_refusal(suite, "names a case", [](v1::Run& run) { row_of(run).set_new_case("b"); });
  expect_refusal(suite, "none of its sides", [](v1::Run& run) { row_of(run).set_side(2); });
  expect_refusal(suite, "no commands",
                 [](v1::Run& run) { *run.mutable_spec() = whole_sum().spec(); });
}

}  // namespace
}  // namespace counters::exchange
