#include "engine/harnesses/recognition.hpp"

#include <algorithm>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/cargo_command.hpp"
#include "engine/harnesses/go_command.hpp"
#include "engine/harnesses/kinds.hpp"
#include "engine/harnesses/program_marks.hpp"

namespace counters::engine {
namespace {

/// The command in a form that takes further arguments. A line of --shell that needs no shell loses
/// it, and any other passes them to its last command.
Launch without_shell(Launch command) {
  std::vector<std::string>& words = command.arguments;
  if (words.size() != 3 || words[0] != "/bin/sh" || words[1] != "-c") return command;
  try {
    const std::vector<std::string> plain = split_command(words[2]);
    const bool is_path = plain.front().find('/') != std::string::npos;
    if (const auto program =
            is_path ? plain.front()
                    : find_in_path(plain.front(), command.directory, command.environment)) {
      command.program = *program;
      words = plain;
      return command;
    }
  } catch (const Failure&) {
    // The line has the shell's own syntax.
  }
  words[2] += " \"$@\"";
  return with_arguments(command, {"sh"});
}

bool is_pytest_command(const Launch& command) {
  const std::string name = Path(command.program).filename();
  if (name.starts_with("pytest") || name.starts_with("py.test")) return true;
  const bool is_python = name.starts_with("python") || name.starts_with("pypy");
  const auto module = std::ranges::find(command.arguments, "-m");
  return is_python && command.arguments.end() - module > 1 && module[1] == "pytest";
}

}  // namespace

v1::Harness recognise_harness(const Launch& command) {
  const Launch plain = without_shell(command);
  const auto has_any = [&](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names,
                               [&](const char* name) { return has_option(plain.arguments, name); });
  };
  const auto unless = [&](std::initializer_list<const char*> names, v1::Harness kind) {
    return has_any(names) || has_any({"--help", "-h", "--version"}) ? v1::NO_HARNESS : kind;
  };
  const bool names_go_benchmarks = has_any({"-bench", "--bench", "-test.bench", "--test.bench"});
  if (is_go_test_command(plain))
    return names_go_benchmarks ? unless({"-c", "-list"}, v1::GO_TEST) : v1::NO_HARNESS;
  if (is_cargo_bench_command(plain)) return unless({"--no-run", "--list"}, v1::CRITERION);
  if (is_pytest_command(plain)) return unless({"--collect-only", "--co"}, v1::PYTEST_BENCHMARK);
  const v1::Harness linked = harness_linked_into(Path(plain.directory) / plain.program);
  if (linked == v1::GO_TEST && !names_go_benchmarks)
    return unless({"-test.run", "-test.list"}, linked);
  return unless({"--benchmark_list_tests", "--list", "--test", "--profile-time"}, linked);
}

bool may_be_harness(const v1::CommandSpec& spec, const CommandSetting& setting) {
  const v1::Harness asked = spec.harness().kind();
  if (asked != v1::HARNESS_UNSPECIFIED)
    return asked != v1::NO_HARNESS && asked != v1::PRINTED_RESULTS;
  return std::ranges::any_of(spec.commands(), [&](const v1::Command& command) {
    try {
      return recognise_harness({spec, command, command, setting}) != v1::NO_HARNESS;
    } catch (const Failure&) {
      return false;  // --prepare may yet make the program.
    }
  });
}

std::unique_ptr<Harness> make_harness(v1::Harness kind, const Launch& command,
                                      const HarnessTools& tools) {
  MakeHarness* const make = kind == v1::GOOGLE_BENCHMARK ? make_google_benchmark
                            : kind == v1::GO_TEST        ? make_go_test
                            : kind == v1::CRITERION      ? make_criterion
                                                         : make_pytest;
  return make(without_shell(command), tools);
}

}  // namespace counters::engine
