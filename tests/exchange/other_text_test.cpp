// Text that is in no format that is read.
#include "reading.hpp"

namespace counters::exchange {
namespace {

TEST(OtherText, IsNotCalledADamagedFile) {
  for (
      const char* text : {
          R"({"Title": "a", "Benchmarks": [{"FullName": "a", "Statistics": {"Mean": 1}}]})",
          R"j({"results": [{"title": "a", "name": "b", "median(elapsed)": 1, "measurements": []}]})j",
          R"({"version": "6", "id": "a", "module_path": "b", "profiles": [{"tool": "Callgrind"}]})",
          R"({"benchmarks": [{"name": "a", "score": 1}]})",
          R"({"benchmarks": ["a", "b"], "results": {"command": 1}})",
          R"({"benchmarks": {"a": 1}})",
          R"({"results": [{"command": "ls", "status": 0}]})",
          R"({"runs": [{"tool": "lint"}], "rows": 3})",
          R"({"id": 1, "spec": {"replicas": 2}, "cases": []})",
          R"({"Statement": [{"Action": "s3:Get"}], "Action": ["a"]})",
          R"([{"name": "a", "unit": "ms", "value": 1, "editable": true}])",
          "<benchmarks><results><BenchmarkResults/></results></benchmarks>",
          "<Catch2TestRun><TestCase name='a'/></Catch2TestRun>",
          "sums      fastest \u2502 slowest\n\u2570\u2500 add  1.2 ns  \u2502 3 ns\n",
          "Benchmark  Mode  Cnt  Score  Error  Units\nBenchmarkSums.add  avgt  5  1.2  ns/op\n",
          "test a ... ok\ntest b ... FAILED\nbench: none\n",
          "total time:   [unknown]\n{braces}\n",
      }) {
    EXPECT_THAT(refusal_for(text), HasSubstr("this format is not read; the formats that are read"))
        << text;
    EXPECT_THAT(read_printed_results(text, "output"), IsEmpty()) << text;
  }
}

TEST(OtherText, ThatResemblesResultsIsIgnoredOnlyWhenPrinted) {
  for (const char* text : {
           R"({"a": [1, 2)",
           R"([{"name": "room", "unit": "C", "value": 21}])",
           R"({"mixer": {"volume": {"value": 3}}})",
           R"({"mixer": {"volume": {"value": 3}, "name": "main"}})",
           "BenchmarkRunner.java 120\n",
           "1,kg,apples,5,100.00\n",
           "fruit,kg,apples,5,100.00\n",
       }) {
    EXPECT_THAT(refusal_for(text), testing::Not(HasSubstr("this format is not read"))) << text;
    EXPECT_THAT(read_printed_results(text, "output"), IsEmpty()) << text;
  }
}

TEST(OtherText, DamagedResultsAreAnErrorWhenPrintedToo) {
  EXPECT_THAT(refusal_of([] { read_printed_results(fixture("google.json").substr(0, 900), "it"); }),
              AllOf(StartsWith("it, line "), HasSubstr("cut short")));
  EXPECT_THAT(refusal_of([] { read_printed_results("BenchmarkA 1 1,234 ns/op\n", "it"); }),
              StartsWith("it, line 1: the result of BenchmarkA is damaged"));
}

}  // namespace
}  // namespace counters::exchange
