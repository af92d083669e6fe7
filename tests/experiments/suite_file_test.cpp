#include <gmock/gmock.h>

#include "experiments/suites/suite.hpp"
#include "tests/support/scratch.hpp"

namespace counters::experiments {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class SuiteFiles : public testing::Test {
 protected:
  /// The file gets exactly these bytes.
  v1::SuiteSpec load(const std::string& text) {
    options_.file = scratch_.path() / "bench.toml";
    std::ofstream(options_.file, std::ios::binary) << text;
    return load_suite(options_).spec;
  }

  std::string refusal(const std::string& text) {
    return refusal_of([&] { load(text); });
  }

  std::vector<std::string> names(const std::string& text) {
    const v1::SuiteSpec suite = load(text);
    std::vector<std::string> found;
    for (const v1::RunSpec& each : suite.benchmarks()) found.push_back(each.command().benchmark());
    return found;
  }

  static const v1::Command& command_of(const v1::SuiteSpec& suite, int benchmark, int side = 0) {
    return suite.benchmarks(benchmark).command().commands(side);
  }

  static auto names_line(int line, const std::string& word) {
    return AllOf(HasSubstr(fmt::format("bench.toml:{}:", line)), HasSubstr(word));
  }

  /// Three lines each.
  const std::string parse_ = "[[benchmark]]\nname = 'parse'\ncommand = './parse-{cc} big.json'\n";
  const std::string sort_ = "[[benchmark]]\nname = 'sort'\ncommand = 'sort words.txt'\n";
  const std::string compilers_ = "[set]\ncc = ['gcc', 'clang']\n\n";
  Scratch scratch_;
  SuiteOptions options_;
};

TEST_F(SuiteFiles, ReadsAFileWithAByteOrderMarkAndCrLfAndNoLastNewline) {
  const v1::SuiteSpec suite = load(
      "\xEF\xBB\xBF[[benchmark]]\r\nname = \"größe\"  # Nightly.\r\n\r\n"
      "command = \"\"\"\r\nsort \\\r\n  words.txt\r\n\"\"\"\r\nrepeat = 7");
  ASSERT_EQ(suite.benchmarks_size(), 1);
  EXPECT_EQ(command_of(suite, 0).name(), "größe");
  EXPECT_THAT(command_of(suite, 0).arguments(), ElementsAre("sort", "words.txt"));
  EXPECT_EQ(suite.benchmarks(0).repeat(), 7U);
}

TEST_F(SuiteFiles, AScriptSavedWithCrLfReachesTheShellWithoutCarriageReturns) {
  const v1::SuiteSpec suite = load(
      "[[benchmark]]\r\nname = 'sort'\r\nshell = true\r\n"
      "command = '''\r\ncd data\r\nsort words.txt'''\r\n");
  EXPECT_THAT(command_of(suite, 0).arguments(),
              ElementsAre("/bin/sh", "-c", "cd data\nsort words.txt"));
}

TEST_F(SuiteFiles, CountsCrLfAsOneLine) {
  EXPECT_THAT(refusal("\xEF\xBB\xBF# Nightly.\r\n\r\n[[benchmark]]\r\nnmae = 'sort'\r\n"),
              names_line(4, "nmae"));
}

TEST_F(SuiteFiles, RefusesOtherEncodingsThanUtf8) {
  EXPECT_THAT(refusal(sort_ + "# Gr\xF6\xDF"
                              "e in Latin-1\n"),
              AllOf(HasSubstr("bench.toml:"), HasSubstr("UTF-8")));
  std::string utf16 = "\xFF\xFE";
  for (const char letter : sort_) utf16 += {letter, '\0'};
  EXPECT_THAT(refusal(utf16), names_line(1, "UTF-8"));
}

TEST_F(SuiteFiles, AWrongValueIsRefusedWithItsKeyAndLine) {
  EXPECT_THAT(refusal(sort_ + "repeat = '10'\n"), names_line(4, "repeat"));
  EXPECT_THAT(refusal(sort_ + "warmup = -1\n"), names_line(4, "warmup"));
  EXPECT_THAT(refusal(sort_ + "budget = 5\n"), names_line(4, "budget"));
  EXPECT_THAT(refusal(sort_ + "shell = 'yes'\n"), names_line(4, "shell"));
  EXPECT_THAT(refusal(sort_ + "env = 'LC_ALL=C'\n"), names_line(4, "env"));
  EXPECT_THAT(refusal(sort_ + "budget = 5s\n"), names_line(4, "TOML"));
  EXPECT_THAT(refusal("[defaults]\ntimeout = 'soon'\n" + sort_), names_line(2, "timeout"));
}

TEST_F(SuiteFiles, AWrongBenchmarkIsRefusedWithTheLineOfItsHeading) {
  EXPECT_THAT(refusal(sort_ + sort_), names_line(4, "sort"));
  EXPECT_THAT(refusal(sort_ + "[[benchmark]]\nname = 'idle'\n"), names_line(4, "command"));
  EXPECT_THAT(refusal(sort_ + parse_), names_line(4, "{cc}"));
  EXPECT_THAT(refusal("\n[benchmark]\nname = 'sort'\n"), names_line(2, "[[benchmark]]"));
}

TEST_F(SuiteFiles, AFileMayHave512KiBAndNoMore) {
  std::string text = sort_ + "# ";
  text.resize(512 * 1024, '-');
  EXPECT_THAT(names(text), ElementsAre("sort"));
  EXPECT_THAT(refusal(text + "\n"), HasSubstr("512"));
}

TEST_F(SuiteFiles, ABenchmarkOverridesTheDefaults) {
  const v1::SuiteSpec suite =
      load(compilers_ + "[defaults]\nbudget = '2s'\nenv = { LC_ALL = 'C', TZ = 'UTC' }\n" + sort_ +
           "repeat = 5\nenv = { TZ = 'CET' }\n" + parse_);
  EXPECT_EQ(suite.benchmarks(0).repeat(), 5U);
  EXPECT_FALSE(suite.benchmarks(0).has_budget());
  EXPECT_THAT(command_of(suite, 0).environment(), ElementsAre("LC_ALL=C", "TZ=CET"));
  EXPECT_EQ(suite.benchmarks(1).budget().seconds(), 2);
}

TEST_F(SuiteFiles, OptionsTakeThePlaceOfTheFilesKeys) {
  options_.common.set_repeat(3);
  options_.common.add_events("page-faults");
  const v1::RunSpec spec = load(sort_ + "budget = '2s'\nevents = ['task-clock']\n").benchmarks(0);
  EXPECT_EQ(spec.repeat(), 3U);
  EXPECT_FALSE(spec.has_budget());
  EXPECT_THAT(spec.events(), ElementsAre("page-faults"));
}

TEST_F(SuiteFiles, AFolderStartsFromThatOfTheFile) {
  scratch_.write("data/words.txt", "word");
  EXPECT_EQ(command_of(load(sort_ + "folder = 'data'\n"), 0).directory(),
            canonical(scratch_.path() / "data").string());
}

TEST_F(SuiteFiles, ABenchmarkRunsOnceForEachValueThatItUses) {
  EXPECT_THAT(names(compilers_ + parse_ + sort_),
              ElementsAre("parse [cc=gcc]", "parse [cc=clang]", "sort"));
}

TEST_F(SuiteFiles, SetReplacesTheFilesValuesAndOneValueIsNotInTheName) {
  add_setting(options_.settings, "cc=icx");
  const v1::SuiteSpec suite = load(compilers_ + parse_);
  ASSERT_EQ(suite.benchmarks_size(), 1);
  EXPECT_EQ(command_of(suite, 0).name(), "parse");
  EXPECT_THAT(command_of(suite, 0).arguments(), ElementsAre("./parse-icx", "big.json"));
  EXPECT_THAT(refusal(sort_), HasSubstr("--set cc"));
}

TEST_F(SuiteFiles, CaseKeepsTheBenchmarksWhoseNameHasTheText) {
  options_.cases = {"ort"};
  EXPECT_THAT(names(compilers_ + parse_ + sort_), ElementsAre("sort"));
  EXPECT_THAT(refusal(compilers_ + parse_), HasSubstr("'ort'"));
}

TEST_F(SuiteFiles, ComparingMakesASideOfEachValue) {
  options_.common.mutable_command()->mutable_compare();
  const v1::SuiteSpec suite = load(compilers_ + parse_);
  EXPECT_THAT(suite.sides(), ElementsAre("cc=gcc", "cc=clang"));
  ASSERT_EQ(suite.benchmarks_size(), 1);
  EXPECT_EQ(command_of(suite, 0, 0).arguments(0), "./parse-gcc");
  EXPECT_EQ(command_of(suite, 0, 1).arguments(0), "./parse-clang");
}

TEST_F(SuiteFiles, ComparingRefusesSidesThatWouldBuildOneProduct) {
  options_.common.mutable_command()->mutable_compare();
  EXPECT_THAT(refusal(compilers_ + "[[benchmark]]\nname = 'parse'\ncommand = './parse'\n"
                                   "setup = '{cc} -o parse parse.c'\n"),
              names_line(4, "placeholder"));
}

}  // namespace
}  // namespace counters::experiments
