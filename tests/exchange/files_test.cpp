#include <sys/stat.h>
#include <unistd.h>

#include <map>
#include <set>

#include "base/descriptor.hpp"
#include "reading.hpp"

namespace counters::exchange {
namespace {

constexpr const char* kSampleFiles[] = {"go.txt",           "go-verbose.txt", "go-events.json",
                                        "google.json",      "hyperfine.json", "perf.csv",
                                        "perf-appended.tsv"};

TEST(ResultFiles, TheIdDependsOnTheResultsAlone) {
  std::set<std::string> ids;
  for (const char* name : kSampleFiles) {
    const std::string id = runs_at(std::string(FIXTURES) + name).at(0).id();
    EXPECT_EQ(run_in("\xef\xbb\xbf" + replaced(fixture(name), "\n", "\r\n")).id(), id) << name;
    EXPECT_EQ(run_in("50%\r" + replaced(fixture(name), "\n", "\r")).id(), id) << name;
    EXPECT_TRUE(ids.insert(id).second);
  }
  EXPECT_NE(run_in(replaced(fixture("go.txt"), "103.4", "103.5")).id(),
            run_in(fixture("go.txt")).id());
}

// Or a file that is imported again after an upgrade would be stored twice.
TEST(ResultFiles, IdsAreThoseThatVersion01Gave) {
  const std::map<std::string, std::string> of_fixtures = {
      {"go.txt", "cdc67686f4eb5f7d9745079d9996ba14"},
      {"go-packages.txt", "912bd653a9355201a1fd032ddb6f0125"},
      {"go-events.json", "29fbbf45139e5716a7c0d33127d83aa9"},
      {"google.json", "280fe84d1bee55329f2fd103c0373648"},
      {"google-aggregates.json", "891c0c94a24d521f881dfa8b2d82e434"},
      {"hyperfine.json", "9b2136da0d82538682343e81782636f1"},
      {"perf.csv", "a5bf253387445aa2b000c29a22f45a36"},
      {"perf-appended.tsv", "036c61c38d9c54108cf908c05e912823"},
  };
  for (const auto& [name, id] : of_fixtures)
    EXPECT_EQ(runs_in(fixture(name)).at(0).id(), id) << name;
  const std::map<std::string, std::string> of_texts = {
      {"0,,duration_time,1,100.00,,\n5000,,instructions,9,100.00,,\n2,,cycles,9,100.00,,\n",
       "ea26561f729e51f29e8eb23cfafa9947"},
      {"# started on x\n1,,b,5,100.00\n2,,b,5,100.00\n3,,a:u,5,100.00\n",
       "59b03c363d225534bb41649206481498"},
      {"Unit z/op better=higher assume=exact\nBenchmarkA 9 5 ns/op 7 z/op 1 a/s\nBenchmarkA 9 6 "
       "ns/op\n",
       "83dbc441413f516fbc38f9da2320eb13"},
      {"{\"results\": [{\"command\": \"a\", \"times\": [0], \"memory_usage_byte\": [7]}]}",
       "6e9d815c207f55c7961b2e356b973d56"},
  };
  for (const auto& [text, id] : of_texts) EXPECT_EQ(run_in(text).id(), id) << text;
}

TEST(ResultFiles, WithoutADateTheFilesTimeStands) {
  const Scratch scratch;
  scratch.write("a.txt", "BenchmarkA 1 5 ns/op");
  const std::string path = scratch.path() / "a.txt";
  const timespec times[] = {{1000, 0}, {1234, 0}};
  ASSERT_EQ(utimensat(0, path.c_str(), times, 0), 0);
  const v1::Run run = runs_at(path).at(0);
  EXPECT_EQ(run.submitted().seconds(), 1234);
  EXPECT_EQ(run.spec().imported().file(), path);
}

TEST(ResultFiles, ReadsAPipe) {
  int ends[2];
  ASSERT_EQ(pipe(ends), 0);
  const Descriptor from(ends[0]);
  const std::string text = "BenchmarkA 1 5 ns/op\n";
  ASSERT_EQ(write(Descriptor(ends[1]).get(), text.data(), text.size()), text.size());
  const std::time_t before = std::time(nullptr);
  EXPECT_GE(runs_at(fmt::format("/dev/fd/{}", from.get())).at(0).submitted().seconds(), before);
}

TEST(ResultFiles, RefusesWhatIsTooLarge) {
  const Scratch scratch;
  scratch.write("large", "");
  resize_file(scratch.path() / "large", kLargestFileBytes + 1);
  for (const std::string& path : {(scratch.path() / "large").string(), std::string("/dev/zero")}) {
    EXPECT_EQ(refusal_of([&] { runs_at(path); }),
              path + ": the file is past the limit of 256 MiB; split it");
  }
  std::string many_metrics = "BenchmarkA 1";
  for (int i = 0; i <= 1000; ++i) many_metrics += fmt::format(" 1 unit{}", i);
  EXPECT_EQ(refusal_for(many_metrics + "\n"), "1: a benchmark is past the limit of 1000 metrics");
  std::string many_cases;
  for (int i = 0; i <= 20'000; ++i) many_cases += fmt::format("Benchmark{} 1 1 ns/op\n", i);
  EXPECT_EQ(refusal_for(many_cases), "20001: the run is past the limit of 20000 benchmarks");
}

TEST(ResultFiles, SaysWhyAFileIsOfNoUse) {
  EXPECT_EQ(refusal_of([] { runs_at("/no/such"); }),
            "/no/such: cannot read it: No such file or directory");
  const Scratch empty;
  EXPECT_THAT(refusal_of([&] { runs_at(empty.path()); }), HasSubstr("no benchmark in this folder"));
  for (const char* text : {"", "PASS\n", "{}", "[]", "{\"benchmarks\": []}", "{\"results\": []}"}) {
    EXPECT_THAT(refusal_for(text),
                AllOf(StartsWith(" found no benchmark"), HasSubstr("hyperfine")));
  }
  EXPECT_THAT(refusal_for(std::string("\xff\xfe{\0", 4)), HasSubstr("UTF-16"));
  EXPECT_EQ(refusal_for("{\"results\":\n" + std::string(1'000'000, '[')),
            "2: the JSON is nested more than 64 deep");
}

TEST(ResultFiles, NamesThatAreNoTextAreEscaped) {
  EXPECT_THAT(names_in(run_in("Benchmark\xff\x1b[0m 1 5 ns/op\n")), ElementsAre("\\xff\\x1b[0m"));
}

// Anything but an INVALID Failure would escape, or be reported by a sanitizer.
TEST(ResultFiles, DamageAnywhereIsReadOrRefused) {
  for (const char* name : kSampleFiles) {
    const std::string text = fixture(name);
    const std::string_view damage = "\"\\{]\n\t,-\xff";
    for (std::size_t i = 0; i < 50; ++i) {
      const std::size_t at = i * text.size() / 50;
      std::string changed = text;
      changed[at] = damage[i % damage.size()];
      EXPECT_NE(refusal_for(changed), "a failure with another code");
      EXPECT_NE(refusal_for(text.substr(0, at)), "a failure with another code");
    }
  }
}

}  // namespace
}  // namespace counters::exchange
