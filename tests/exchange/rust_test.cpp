#include "reading.hpp"

namespace counters::exchange {
namespace {

class CriterionFolder : public testing::Test {
 protected:
  CriterionFolder() {
    save("sum_ 20", "sum: 20", "null");
    save("copy/new/4", "copy/new/4", R"({"Bytes": 4})");
    scratch_.write("target/criterion/sum_ 20/base/benchmark.json", "an older baseline");
  }

  void save(const std::string& folder, const std::string& id, const std::string& throughput) {
    scratch_.write("target/criterion/" + folder + "/new/benchmark.json",
                   fmt::format(R"({{"throughput": {}, "full_id": "{}", "directory_name": "{}"}})",
                               throughput, id, folder));
    save_samples(folder, R"({"iters": [2.0, 4.0], "times": [20.0, 80.0]})");
  }
  void save_samples(const std::string& folder, const std::string& json) {
    scratch_.write("target/criterion/" + folder + "/new/sample.json", json);
  }
  v1::Run read(const std::string& folder) { return runs_at(scratch_.path() / folder).at(0); }

  Scratch scratch_;
};

TEST_F(CriterionFolder, ASampleIsATimeOverItsIterations) {
  const v1::Run run = read("target/criterion");
  EXPECT_THAT(names_in(run), ElementsAre("copy/new/4", "sum: 20"));
  EXPECT_EQ(run.cases(1).key(), "sum: 20");
  EXPECT_THAT(times_in(run, "sum: 20"), ElementsAre(10, 20));
  EXPECT_EQ(run.cases(1).samples(1).calls(), 4);
  EXPECT_THAT(kept_values(run.cases(0), kThroughput), ElementsAre(DoubleEq(4e8), DoubleEq(2e8)));
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST_F(CriterionFolder, IsReadFromTargetDownToOneBaseline) {
  EXPECT_EQ(read("target/").id(), read("target/criterion").id());
  EXPECT_THAT(names_in(read("target/criterion/copy")), ElementsAre("copy/new/4"));
  EXPECT_THAT(names_in(read("target/criterion/sum_ 20")), ElementsAre("sum: 20"));
  EXPECT_THAT(names_in(read("target/criterion/sum_ 20/new")), ElementsAre("sum: 20"));
  EXPECT_THAT(refusal_of([&] { read("."); }), HasSubstr("no benchmark in this folder"));
}

TEST_F(CriterionFolder, DamageNamesItsFile) {
  const auto with = [&](const std::string& json) {
    save_samples("sum_ 20", json);
    return refusal_of([&] { read("target"); });
  };
  EXPECT_THAT(with(R"({"iters": [1)"),
              HasSubstr("target: criterion/sum_ 20/new/sample.json:1: the JSON is cut short"));
  EXPECT_THAT(with(R"({"iters": [1], "times": [1, 2]})"), HasSubstr("\"times\" has 2 values"));
  EXPECT_THAT(with(R"({"iters": [0], "times": [1]})"), HasSubstr("1 iteration or more"));
  EXPECT_THAT(with(""), HasSubstr("expected a JSON object"));
}

TEST(CargoCriterion, MessagesHaveSamples) {
  const std::string text =
      R"({"reason":"benchmark-complete","id":"a/b","iteration_count":[1,2],"measured_values":)"
      R"([5.0,20.0],"unit":"ns","throughput":[{"per_iteration":10,"unit":"elements"}]})"
      "\n"
      R"({"reason":"group-complete","group_name":"a","benchmarks":["a/b"]})";
  const v1::Run run = run_in_any_form(text);
  EXPECT_THAT(times_in(run, "a/b"), ElementsAre(5, 10));
  EXPECT_THAT(kept_values(run.cases(0), "elements/s"), ElementsAre(DoubleEq(2e9), DoubleEq(1e9)));
  EXPECT_THAT(run_in(replaced(text, "\"ns\"", "\"cycles\"")).cases(0).metric_order(),
              ElementsAre("cycles"));
}

constexpr char kCriterionText[] =
    "Benchmarking sum 20: Analyzing\n"
    "sum 20                  time:   [990.00 ps 1.0000 ns 1.1000 ns]\n"
    "                        change: [-1.0000% +0.5000% +2.0000%] (p = 0.51 > 0.05)\n"
    "a group with a long name/copy\n"
    "                        time:   [1.9000 \u00b5s 2.0000 \u00b5s 2.1000 \u00b5s]\n"
    "                        thrpt:  [900.00   B/s 1.0000 KiB/s 1.1000 KiB/s]\n"
    "                 change:\n"
    "                        time:   [+0.2166% +0.2517% +0.2785%] (p = 0.00 < 0.05)\n"
    "                        thrpt:  [-0.2778% -0.2511% -0.2162%]\n";

TEST(CriterionText, GivesTheEstimatesAndNotTheChanges) {
  const v1::Run run = run_in_any_form(kCriterionText);
  EXPECT_THAT(names_in(run), ElementsAre("sum 20", "a group with a long name/copy"));
  EXPECT_THAT(times_in(run, "sum 20"), ElementsAre(1));
  EXPECT_THAT(kept_values(run.cases(1), kWallTime), ElementsAre(2000));
  EXPECT_THAT(kept_values(run.cases(1), kThroughput), ElementsAre(1024));
  EXPECT_THAT(run.warnings(0).message(), HasSubstr("target/criterion"));
  const std::string coloured =
      replaced(replaced(kCriterionText, "   [", "   [\x1b[2m"), "\na ", "\n\r\x1b[2K\x1b[32ma ");
  EXPECT_EQ(run_in(coloured).id(), run.id());
  EXPECT_THAT(refusal_for(replaced(kCriterionText, " 1.1000 ns]", "")),
              StartsWith("2: this result of criterion is damaged"));
}

constexpr char kLibtestText[] =
    "running 4 tests\n"
    "test plain  ... ignored\n"
    "test copy   ... bench:       9,076.35 ns/iter (+/- 3,845.76) = 881 MB/s\n"
    "test panics ... FAILED\n"
    "test sum 20 ... what it printed\n"
    "bench:         191 ns/iter (+/- 33)\n"
    "test result: FAILED. 0 passed; 1 failed; 1 ignored; 2 measured\n";

TEST(Libtest, ReadsMediansAndFailures) {
  const v1::Run run = run_in_any_form(kLibtestText);
  EXPECT_THAT(names_in(run), ElementsAre("copy", "panics", "sum 20"));
  EXPECT_THAT(times_in(run, "copy"), ElementsAre(9076.35));
  EXPECT_EQ(metric_of(run.cases(0), kThroughput).median(), 881e6);
  EXPECT_EQ(run.cases(1).failure(), "failed");
  EXPECT_EQ(run_in(replaced(kLibtestText, "bench:", "\x1b[36mbench\x1b(B\x1b[m:")).id(), run.id());
  for (const char* damage : {"9076,35 ns/iter (+/- 3)\n", "9,076 ns/it\n", "9 ns/iter (+/- 3\n"}) {
    EXPECT_THAT(refusal_for(replaced(kLibtestText, "9,076.35", damage)),
                StartsWith("3: this result of libtest is damaged"));
  }
}

TEST(Libtest, AppendedOutputsAreSamples) {
  std::string text = kLibtestText;
  EXPECT_THAT(run_in(text).warnings(0).message(), HasSubstr("needs 4 samples"));
  text += text;
  const v1::Run run = run_in(text + text);
  EXPECT_THAT(times_in(run, "sum 20"), ElementsAre(191, 191, 191, 191));
  EXPECT_THAT(run.warnings(), IsEmpty());
}

TEST(Libtest, TwoProgramsAreNotPooled) {
  const std::string text =
      "  Running benches/list.rs (target/release/deps/list-c8a6)\n"
      "test insert ... bench: 5 ns/iter (+/- 0)\n";
  EXPECT_THAT(names_in(run_in(text + replaced(text, "list", "tree"))),
              ElementsAre("list::insert", "tree::insert"));
}

}  // namespace
}  // namespace counters::exchange
