#include <sys/stat.h>
#include <unistd.h>

#include <set>

#include "proto/descriptor.hpp"
#include "reading.hpp"

namespace counters::exchange {
namespace {

constexpr const char* kSampleFiles[] = {"go.txt",           "go-verbose.txt", "go-events.json",
                                        "google.json",      "hyperfine.json", "perf.csv",
                                        "perf-appended.tsv"};

TEST(ResultFiles, TheIdDependsOnTheResultsAlone) {
  std::set<std::string> ids;
  for (const char* name : kSampleFiles) {
    const std::string id = read_results(std::string(FIXTURES) + name).at(0).id();
    EXPECT_EQ(run_in("\xef\xbb\xbf" + replaced(fixture(name), "\n", "\r\n")).id(), id) << name;
    EXPECT_EQ(run_in("50%\r" + replaced(fixture(name), "\n", "\r")).id(), id) << name;
    EXPECT_TRUE(ids.insert(id).second);
  }
  EXPECT_NE(run_in(replaced(fixture("go.txt"), "103.4", "103.5")).id(),
            run_in(fixture("go.txt")).id());
}

TEST(ResultFiles, WithoutADateTheFilesTimeStands) {
  const Scratch scratch;
  scratch.write("a.txt", "BenchmarkA 1 5 ns/op");
  const std::string path = scratch.path() / "a.txt";
  const timespec times[] = {{1000, 0}, {1234, 0}};
  ASSERT_EQ(utimensat(0, path.c_str(), times, 0), 0);
  const v1::Run run = read_results(path).at(0);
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
  EXPECT_GE(read_results(fmt::format("/dev/fd/{}", from.get())).at(0).submitted().seconds(),
            before);
}

TEST(ResultFiles, RefusesWhatIsTooLarge) {
  const Scratch scratch;
  scratch.write("large", "");
  resize_file(scratch.path() / "large", kLargestFileBytes + 1);
  for (const std::string& path : {(scratch.path() / "large").string(), std::string("/dev/zero")}) {
    EXPECT_EQ(refusal_of([&] { read_results(path); }),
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
  EXPECT_EQ(refusal_of([] { read_results("/no/such"); }),
            "/no/such: cannot read it: No such file or directory");
  EXPECT_EQ(refusal_of([] { read_results("/"); }), "/: cannot read it: Is a directory");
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
