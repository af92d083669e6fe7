// What a program writes to COUNTERS_REGIONS_FD when it exits.
#include <fcntl.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <sstream>

#include "expectations.hpp"
#include "real_work.hpp"
#include "tests/libcounters/fakes/fake_machine.hpp"

namespace counters::test {
namespace {

/// Runs regions_program with a pipe as its descriptor 9, and as its standard output and error.
class RegionExport : public testing::Test {
 protected:
  void run(const char* scenario, const char* variable = "9", const std::string& file = "") {
    int ends[2];
    ASSERT_EQ(pipe2(ends, O_CLOEXEC), 0);
    fcntl(ends[1], F_SETFL, O_NONBLOCK);
    if (!has_reader_) close(ends[0]);
    const pid_t child = fork();
    if (child == 0) {
      for (const int descriptor : {1, 2, 9}) dup2(ends[1], descriptor);
      fcntl(9, F_SETFD, 0);
      std::signal(SIGPIPE, SIG_DFL);
      setenv("COUNTERS_REGIONS_FD", variable, 1);
      execl(REGIONS_PROGRAM, REGIONS_PROGRAM, scenario, file.c_str(), variable, nullptr);
      _exit(127);
    }
    close(ends[1]);
    if (has_reader_) read_lines(ends[0]);
    ASSERT_EQ(waitpid(child, &status_, 0), child);
  }

  void read_lines(int descriptor) {
    std::stringstream text;
    char buffer[4096];
    for (ssize_t size = 0; (size = read(descriptor, buffer, sizeof buffer)) > 0;) {
      text.write(buffer, size);
    }
    close(descriptor);
    for (std::string line; std::getline(text, line);) lines_.push_back(nlohmann::json::parse(line));
  }

  nlohmann::json& exported(std::size_t line, std::size_t index) {
    return lines_.at(line).at("regions").at(index);
  }

  bool has_reader_ = true;
  std::vector<nlohmann::json> lines_;
  int status_ = -1;
};

TEST_F(RegionExport, IsOneVersionedLineWithEveryRegion) {
  run("nest");
  EXPECT_EQ(status_, 0);
  ASSERT_EQ(lines_.size(), 1U);
  EXPECT_EQ(lines_[0]["format"], "counters-regions");
  EXPECT_EQ(lines_[0]["version"], 1);
  EXPECT_EQ(exported(0, 0)["path"], "outer");
  EXPECT_EQ(exported(0, 1)["path"], "outer/inner");
  EXPECT_EQ(exported(0, 1)["calls"], 2);
  nlohmann::json& values = exported(0, 1)["reading"]["values"];
  EXPECT_GE(values[0]["value"].get<double>(), 2 * kPages);
  EXPECT_LE(values[0]["value"].get<double>(), 2 * kPages + kStrayFaults);
  EXPECT_EQ(values[1]["source"], "UNAVAILABLE");
  EXPECT_FALSE(values[1].contains("value"));
}

TEST_F(RegionExport, HasALineForEachProcessWithItsOwnWork) {
  run("fork");
  ASSERT_EQ(lines_.size(), 2U);
  EXPECT_NE(lines_[0]["pid"], lines_[1]["pid"]);
  EXPECT_EQ(exported(0, 0)["path"], "child");
  EXPECT_EQ(exported(1, 0)["path"], "parent");
  EXPECT_EQ(lines_[0]["regions"].size() + lines_[1]["regions"].size(), 2U);
}

TEST_F(RegionExport, FollowsExitHandlersAndShowsUnfinishedCalls) {
  run("exit");
  EXPECT_EQ(WEXITSTATUS(status_), 7);
  EXPECT_EQ(exported(0, 0)["open"], 1);
  EXPECT_EQ(exported(0, 0)["reading"]["values"][0]["source"], "UNAVAILABLE");
  EXPECT_EQ(exported(0, 1)["path"], "unfinished/at-exit");
  EXPECT_EQ(exported(0, 1)["calls"], 1);
}

TEST_F(RegionExport, IsValidJsonWhateverTheNames) {
  run("odd-name");
  EXPECT_EQ(exported(0, 0)["path"], "a\"b\n\xef\xbf\xbd");
}

TEST_F(RegionExport, IsWholeThoughLargerThanANonBlockingPipe) {
  run("many");
  EXPECT_EQ(lines_.at(0)["regions"].size(), 1000U);
}

TEST_F(RegionExport, IsAbsentWithoutRegionsOrAValidDescriptor) {
  run("nothing");
  EXPECT_EQ(status_, 0);
  for (const char* variable : {"", "nine", "-1", "900", "4294967305"}) {
    run("nest", variable);
    EXPECT_EQ(status_, 0) << variable;
  }
  EXPECT_TRUE(lines_.empty());
}

TEST_F(RegionExport, ToAReaderThatHasGoneDoesNotKillTheProgram) {
  has_reader_ = false;
  run("nest");
  EXPECT_EQ(status_, 0);
}

TEST_F(RegionExport, NeverGoesToAFileThatTookOverTheNumber) {
  const TemporaryFolder folder;
  folder.write("own-file", "");
  run("reuse", "9", folder.path() / "own-file");
  EXPECT_EQ(status_, 0);
  EXPECT_EQ(std::filesystem::file_size(folder.path() / "own-file"), 1U);
}

}  // namespace
}  // namespace counters::test
