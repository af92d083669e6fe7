#include "engine/harnesses/cargo_command.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "engine/harnesses/arguments.hpp"
#include "engine/harnesses/program_marks.hpp"
#include "engine/process/tool.hpp"

namespace counters::engine {
namespace {

constexpr std::string_view kCargoValues[] = {"--bench",      "--bin",     "--color",
                                             "--config",     "--example", "--exclude",
                                             "--features",   "--jobs",    "--manifest-path",
                                             "--package",    "--profile", "--target",
                                             "--target-dir", "--test",    "-F",
                                             "-Z",           "-j",        "-p"};

/// The index of the subcommand, which may follow a toolchain such as `+nightly`.
std::size_t cargo_verb_at(const Launch& command) {
  return command.arguments.size() > 1 && command.arguments[1].starts_with('+') ? 2 : 1;
}

/// The filter, and what follows `--`.
std::vector<std::string> passed_on(const Launch& command) {
  std::vector<std::string> passed;
  const std::vector<std::string>& words = command.arguments;
  bool follows_dashes = false;
  for (std::size_t at = cargo_verb_at(command) + 1; at < words.size(); ++at) {
    const bool is_value = std::ranges::count(kCargoValues, words[at - 1]) > 0;
    if (follows_dashes || (!is_value && !words[at].starts_with('-'))) passed.push_back(words[at]);
    follows_dashes = follows_dashes || words[at] == "--";
  }
  return passed;
}

}  // namespace

bool is_cargo_bench_command(const Launch& command) {
  const std::size_t verb = cargo_verb_at(command);
  return Path(command.program).filename() == "cargo" && verb < command.arguments.size() &&
         command.arguments[verb] == "bench";
}

std::vector<TestProgram> compile_criterion_benches(const Launch& command,
                                                   const HarnessTools& tools) {
  Launch cargo = command;
  cargo.arguments.erase(std::ranges::find(cargo.arguments, "--"), cargo.arguments.end());
  const Launcher::Execution ended = tools.compile(
      with_arguments(cargo, {"--no-run", "--message-format=json-render-diagnostics"}));
  if (ended.outcome.status != 0) report_bad_end("compiling for " + command.display, ended, "");
  std::vector<TestProgram> programs;
  for (const std::string& line : lines_of(ended.output)) {
    nlohmann::json message = nlohmann::json::parse(line, nullptr, false);
    if (!message.is_object() || !message["executable"].is_string()) continue;
    const std::string executable = message["executable"];
    const bool is_criterion = harness_linked_into(executable) == v1::CRITERION;
    if (!is_criterion && message["target"]["kind"] != nlohmann::json::array({"bench"})) continue;
    Launch launch = command;
    launch.program = executable;
    launch.arguments = {executable};
    launch.directory = Path(message.value("manifest_path", command.directory + "/")).parent_path();
    set_variable(launch.environment, "PWD=" + launch.directory);
    set_variable(launch.environment, "CARGO_MANIFEST_DIR=" + launch.directory);
    programs.push_back({with_arguments(launch, passed_on(command)),
                        message["target"].value("name", ""), is_criterion});
  }
  if (std::ranges::none_of(programs, &TestProgram::is_known)) return {};
  // Cargo reports them as they finish.
  std::ranges::sort(programs, {}, &TestProgram::package);
  return programs;
}

}  // namespace counters::engine
