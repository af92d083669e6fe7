#include "engine/harnesses/go_command.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "engine/harnesses/arguments.hpp"
#include "engine/process/tool.hpp"

namespace counters::engine {
namespace {

// From `go help build` and `go help testflag`. Any other flag is the test binary's own.
constexpr std::string_view kBuildSwitches[] = {"a",          "asan",       "buildvcs", "cover",
                                               "linkshared", "modcacherw", "msan",     "race",
                                               "trimpath",   "work",       "x"};
constexpr std::string_view kBuildValues[] = {
    "C",          "asmflags", "buildmode",     "compiler", "covermode", "coverpkg",
    "gccgoflags", "gcflags",  "installsuffix", "ldflags",  "mod",       "modfile",
    "overlay",    "p",        "pgo",           "pkgdir",   "tags",      "toolexec"};
constexpr std::string_view kTestSwitches[] = {"benchmem", "failfast", "fullpath", "short", "v"};
constexpr std::string_view kTestValues[] = {"bench", "benchtime", "count", "cpu",    "parallel",
                                            "run",   "shuffle",   "skip",  "timeout"};
/// These say what to do with the binary or its results, which is up to us.
constexpr std::string_view kIgnoredValues[] = {"blockprofile", "coverprofile", "cpuprofile",
                                               "memprofile",   "mutexprofile", "o",
                                               "outputdir",    "trace",        "vet"};

struct GoWords {
  std::vector<std::string> build, packages, test;
};

GoWords sort_go_words(const std::vector<std::string>& words) {
  GoWords sorted;
  bool follows_own_flag = false;
  for (auto word = words.begin() + 2; word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      (std::exchange(follows_own_flag, false) ? sorted.test : sorted.packages).push_back(*word);
      continue;
    }
    std::string flag = word->substr(word->starts_with("--") ? 2 : 1);
    if (flag.starts_with("test.")) flag.erase(0, 5);
    const std::string name = flag.substr(0, flag.find('='));
    const auto is_in = [&](const auto& names) { return std::ranges::count(names, name) > 0; };
    if (name == "args") {
      sorted.test.insert(sorted.test.end(), word + 1, words.end());
      break;
    }
    const bool has_value = is_in(kBuildValues) || is_in(kTestValues) || is_in(kIgnoredValues);
    if (has_value && flag == name && word + 1 != words.end()) flag += "=" + *++word;
    follows_own_flag = false;
    if (is_in(kBuildSwitches) || is_in(kBuildValues)) {
      sorted.build.push_back("-" + flag);
    } else if (is_in(kTestSwitches) || is_in(kTestValues)) {
      sorted.test.push_back("-test." + flag);
    } else if (!is_in(kIgnoredValues) && name != "json") {
      sorted.test.push_back(*word);
      follows_own_flag = flag == name;
    }
  }
  return sorted;
}

}  // namespace

bool is_go_test_command(const Launch& command) {
  return Path(command.program).filename() == "go" && command.arguments.size() > 1 &&
         command.arguments[1] == "test";
}

std::vector<TestProgram> compile_go_tests(const Launch& command, const HarnessTools& tools) {
  const GoWords words = sort_go_words(command.arguments);
  const auto ask_go = [&](const char* verb, const std::vector<std::string>& own,
                          const std::vector<std::string>& packages) {
    Launch go = command;
    go.arguments = {command.arguments.front(), verb};
    const Launcher::Execution ended = tools.compile(
        with_arguments(with_arguments(with_arguments(go, words.build), own), packages));
    if (ended.outcome.status != 0) report_bad_end("compiling for " + command.display, ended, "");
    return ended.output;
  };
  const std::vector<std::string> listed = lines_of(
      ask_go("list", {"-f", "{{if or .TestGoFiles .XTestGoFiles}}{{.ImportPath}} {{.Dir}}{{end}}"},
             words.packages));
  std::vector<TestProgram> programs;
  for (const std::string& line : listed) {
    TestProgram& program =
        programs.emplace_back(TestProgram{command, line.substr(0, line.find(' '))});
    Launch& launch = program.launch;
    launch.program = tools.folder / fmt::format("{:04}.test", programs.size());
    launch.arguments = {launch.program};
    launch = with_arguments(launch, words.test);
    launch.directory = line.substr(program.package.size() + 1);
    set_variable(launch.environment, "PWD=" + launch.directory);
    // Files, and folders outside any module, have no import path that go would take back.
    const bool is_importable =
        program.package != "command-line-arguments" && !program.package.starts_with("_/");
    ask_go("test", {"-c", "-o", launch.program},
           is_importable || listed.size() > 1 ? std::vector{program.package} : words.packages);
  }
  return programs;
}

}  // namespace counters::engine
