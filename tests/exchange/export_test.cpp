#include <google/protobuf/util/message_differencer.h>

#include "reading.hpp"
#include "tests/support/text_format.hpp"
#include "views/document/json.hpp"

namespace counters::exchange {
namespace {

using google::protobuf::util::MessageDifferencer;

v1::Run measured_run() {
  return from_text<v1::Run>(R"pb(
    id: "0123456789abcdef0123456789abcdef"
    state: DONE
    label: "v1"
    submitted { seconds: 1700000000 nanos: 123456789 }
    started {}
    revision { commit: "abc" dirty: true }
    host {
      architecture: "z80"
      cpu_model: "Z80\nBenchmarkFake 1 1 ns/op"
      memory_bytes: 18446744073709551615
      boost: false
    }
    spec {
      command { commands { arguments: "\377\000\"" arguments: "" display: "gzip" } }
      warmup: 0
    }
    cases {
      name: "gzip -9\nBenchmarkEvil 1 1 ns/op"
      key: "\342\200\250 NaN </x>"
      parameters { key: "" value: "" }
      cpus: 0
      metric_order: [ "wall-time", "throughput", "cycles", "instructions", "branches" ]
      metrics {
        key: "wall-time"
        value { source: SOFTWARE unit: "ns" median: 0.30000000000000004 }
      }
      metrics {
        key: "throughput"
        value { source: SOFTWARE median: 1.7976931348623157e308 low: 0 }
      }
      metrics {
        key: "cycles"
        value { source: ESTIMATED median: 5e-324 high: 12345678901234568 }
      }
      metrics {
        key: "instructions"
        value { source: SIMULATED scope: USER median: 7 }
      }
      metrics {
        key: "branches"
        value { source: UNAVAILABLE reason: "no PMU" }
      }
      samples {
        calls: 4
        values { key: "wall-time" value: 0.30000000000000004 }
        values { key: "throughput" value: 1234567.891 }
        values { key: "cycles" value: 0 }
        values { key: "instructions" value: 7 }
      }
      samples {
        values { key: "wall-time" value: 99 }
        set_aside: "preempted"
        evidence {}
      }
    })pb");
}

TEST(Export, ComesBackWithoutLoss) {
  const v1::RunSet runs = set_of({measured_run(), run_in(fixture("google.json"))});
  const std::string text = to_export(runs);
  EXPECT_EQ(std::ranges::count(text, '\n'), 4);
  const v1::RunSet back = set_of(runs_in(text));
  EXPECT_TRUE(MessageDifferencer::Equals(back, runs)) << back.runs(0).DebugString();
}

TEST(Export, ARunAsShowPrintsItIsRead) {
  EXPECT_TRUE(MessageDifferencer::Equals(run_in(views::to_json(measured_run())), measured_run()));
}

TEST(Export, OutputWithoutSamplesIsRefusedWithTheRemedy) {
  EXPECT_EQ(refusal_for(views::to_json(v1::Comparison())),
            "1: a comparison has no samples; counterctl export RUN writes them");
  EXPECT_THAT(refusal_for(R"({"runs": [{"id": "a", "cases": ["b"]}]})"),
              HasSubstr("counterctl export"));
}

TEST(Export, WhatANewerVersionWroteIsRefused) {
  const std::string text = to_export(set_of({measured_run()}));
  EXPECT_EQ(refusal_for(replaced(text, "export\": 1", "export\": 2")),
            "1: the export has version 2, and this counterctl reads only 1");
  EXPECT_THAT(refusal_for(replaced(text, "\"runs\"", "\"more\": 1, \"runs\"")),
              StartsWith("1: \"more\" is no field"));
  EXPECT_THAT(refusal_for(replaced(text, "\"label\"", "\n\"colour\"")),
              StartsWith("3: \"colour\" is no field"));
  EXPECT_THAT(refusal_for(replaced(text, "\"boost\"", "\n\"turbo\"")),
              StartsWith("3: \"turbo\" is no field"));
}

TEST(Export, ADamagedRunNamesItsLine) {
  const std::string text = to_export(set_of({measured_run()}));
  EXPECT_THAT(refusal_for(replaced(text, "DONE", "RUNNING")),
              StartsWith("2: the run has not ended"));
  EXPECT_THAT(refusal_for(replaced(text, ":99", ":NaN")),
              AllOf(StartsWith("2: "), HasSubstr("finite")));
  EXPECT_THAT(refusal_for(replaced(text, "\"calls\":4", "\n\"calls\": \"four\"")),
              StartsWith("3: this is not a run"));
  EXPECT_THAT(refusal_for(text.substr(0, 200)), StartsWith("2: the JSON is cut short"));
}

TEST(Export, WritesNothingThatCannotBeRead) {
  v1::RunSet runs;
  runs.add_runs()->mutable_error()->mutable_output()->assign(kLargestFileBytes / 4 * 3, 'x');
  EXPECT_THAT(refusal_of([&] { to_export(runs); }), HasSubstr("export fewer runs"));
}

TEST(GoExport, NamesSourcesAndInjectsNothing) {
  const std::string text = to_go_format(set_of({measured_run()}));
  EXPECT_EQ(text,
            "commit: abc-dirty\n"
            "cpu: Z80\\x0aBenchmarkFake 1 1 ns/op\n"
            "goarch: z80\n"
            "label: v1\n"
            "run: 0123456789ab\n"
            "Unit ns/op better=lower\n"
            "Unit B/s better=higher\n"
            "Unit estimated-cycles/op better=lower\n"
            "Unit simulated-instructions:u/op better=lower\n"
            "BenchmarkGzip_-9\\x0aBenchmarkEvil_1_1_ns/op\t4\t0.30000000000000004 ns/op"
            "\t1234567.891 B/s\t0 estimated-cycles/op\t7 simulated-instructions:u/op\n");
  const v1::Run back = run_in(text);
  ASSERT_EQ(back.cases_size(), 1);
  EXPECT_THAT(kept_values(back.cases(0), kWallTime), ElementsAre(0.30000000000000004));
  EXPECT_THAT(kept_values(back.cases(0), kThroughput), ElementsAre(1234567.891));
}

TEST(GoExport, GoResultsComeBackUnderTheirKeys) {
  for (const char* name : {"go.txt", "go-packages.txt"}) {
    const v1::Run run = run_in(fixture(name));
    const v1::Run back = run_in(to_go_format(set_of({run})));
    ASSERT_EQ(names_in(back), names_in(run));
    for (int i = 0; i < run.cases_size(); ++i) {
      EXPECT_EQ(back.cases(i).key(), run.cases(i).key());
      EXPECT_EQ(back.cases(i).has_failure(), run.cases(i).has_failure());
      for (const std::string& metric : run.cases(i).metric_order()) {
        EXPECT_EQ(kept_values(back.cases(i), metric), kept_values(run.cases(i), metric));
      }
    }
  }
}

TEST(GoExport, RunsAndLookalikeNamesStayApart) {
  const v1::Run alike = run_in(R"({"results": [{"command": "a b", "times": [1]},
      {"command": "a\u00a0b", "times": [2]}]})");
  v1::Run again = alike;
  again.set_id(measured_run().id());
  const std::vector<v1::Run> back = runs_in(to_go_format(set_of({alike, again})));
  ASSERT_EQ(back.size(), 2);
  EXPECT_THAT(names_in(back[1]), ElementsAre("A_b", "A_b#02"));
}

TEST(GoExport, ANumberThatANameHasAlreadyIsPassedOver) {
  std::string results;
  for (const char* name : {"a b c", "a_b_c#03", "a_b c", "a b_c", "a_b_c#02"}) {
    results +=
        fmt::format(R"({}{{"command": "{}", "times": [1]}})", results.empty() ? "" : ",", name);
  }
  const v1::Run run = run_in("{\"results\": [" + results + "]}");
  EXPECT_THAT(names_in(run_in(to_go_format(set_of({run})))),
              ElementsAre("A_b_c", "A_b_c#03", "A_b_c#02", "A_b_c#04", "A_b_c#02#02"));
}

TEST(GoExport, WhatPerfScaledIsNoCount) {
  EXPECT_THAT(to_go_format(set_of({run_in("12,,cycles,5,49.90,,\n")})),
              HasSubstr("\t12 scaled-cycles/op\n"));
}

}  // namespace
}  // namespace counters::exchange
