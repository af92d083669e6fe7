#include "client/options/command_options.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "client/output/output.hpp"
#include "engine/process/tool.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "experiments/revisions/revision.hpp"

namespace counters::client {
namespace {

v1::Command command_of(const std::vector<std::string>& words) {
  v1::Command command;
  command.mutable_arguments()->Add(words.begin(), words.end());
  return command;
}

/// Refuses an input that can be read only once, such as a pipe: every execution has to read the
/// same bytes.
void check_input(const std::string& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return;  // --prepare may create the file later.
  const bool is_descriptor = file.starts_with("/dev/std") || file.starts_with("/dev/fd/");
  if (!is_descriptor && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))) return;
  throw Failure(
      Failure::kInvalid,
      "--input {} cannot be read again by every execution; save it to a regular file first",
      quote_argument(file));
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables,
                                          v1::CommandSpec& spec) {
  std::vector<std::string> environment = engine::own_environment();
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Failure(Failure::kInvalid, "--env takes NAME=VALUE");
    }
    engine::set_variable(environment, variable);
    spec.add_variables(printable(variable.substr(0, equals)));
  }
  return environment;
}

std::optional<v1::Revision> revision_of(const std::string& folder) {
  const experiments::FoundRevision found = experiments::revision_to_record(folder);
  if (found.problem) print_warning("the commit is not recorded, as git says: " + *found.problem);
  return found.revision;
}

void add_steps(const char* option, const std::vector<std::string>& lines, bool shell,
               v1::Command* (v1::Command::*step)(), v1::CommandSpec& spec) {
  if (lines.size() > 1 && std::ssize(lines) != spec.commands_size()) {
    throw Failure(Failure::kInvalid, "give {} once, or once for each command", option);
  }
  for (int index = 0; index < spec.commands_size() && !lines.empty(); ++index) {
    const std::string& line = lines[index % lines.size()];
    if (!line.empty()) *(spec.mutable_commands(index)->*step)() = command_of_line(line, shell);
  }
}

/// Applies the options that single commands and suites share: output, environment and
/// --ignore-failure.
void describe_surroundings(const CommandOptions& options, v1::CommandSpec& spec, bool detaches,
                           Arguments& arguments) {
  if (options.show_output && detaches) {
    throw Failure(Failure::kInvalid, "a detached command has no terminal for --show-output");
  }
  if (options.show_output && !options.output.empty()) {
    throw Failure(Failure::kInvalid, "give either --output or --show-output");
  }
  if (!options.output.empty()) engine::set_output(options.output, spec);
  spec.set_ignore_failure(options.ignore_failure);
  if (options.harness.ByteSizeLong() > 0) *spec.mutable_harness() = options.harness;
  arguments.environment = environment_with(options.variables, spec);
  arguments.show_output = options.show_output;
}

experiments::SuiteEntry entry_of(const experiments::CommandTemplate& command,
                                 const CommandOptions& options) {
  if (std::max({options.names.size(), options.prepares.size(), options.cleanups.size()}) > 1) {
    throw Failure(Failure::kInvalid,
                  "with --set, give --name, --prepare and --cleanup at most once each");
  }
  check_input(options.input);
  experiments::SuiteEntry entry{.command = command, .input = options.input};
  if (!options.names.empty()) entry.name = options.names.front();
  for (const std::string& line : options.prepares) entry.prepare.emplace(line, options.shell);
  for (const std::string& line : options.cleanups) entry.cleanup.emplace(line, options.shell);
  return entry;
}

/// Records the git revision of `folder`, and also that of each command whose own folder is at a
/// different revision, as it may be in another checkout.
void add_revisions(const std::string& folder, v1::SubmitRequest& submit) {
  if (const auto revision = revision_of(folder)) *submit.mutable_revision() = *revision;
  std::map<std::string, std::optional<v1::Revision>> known;
  for (v1::RunSpec& benchmark : *submit.mutable_spec()->mutable_suite()->mutable_benchmarks()) {
    for (v1::Command& command : *benchmark.mutable_command()->mutable_commands()) {
      if (command.directory().empty()) continue;
      const auto [own, is_new] = known.try_emplace(command.directory());
      if (is_new) own->second = revision_of(command.directory());
      if (own->second &&
          own->second->SerializeAsString() != submit.revision().SerializeAsString()) {
        *command.mutable_revision() = *own->second;
      }
    }
  }
}

}  // namespace

v1::Command command_of_line(const std::string& line, bool shell) {
  if (!shell) return command_of(split_command(line));
  if (line.empty()) throw Failure(Failure::kInvalid, "the command is empty");
  return command_of({"/bin/sh", "-c", line});
}

v1::Command command_of_arguments(const std::vector<std::string>& words, bool shell) {
  if (shell) return command_of_line(fmt::format("{}", fmt::join(words, " ")), true);
  if (words.empty()) throw Failure(Failure::kInvalid, "the command is empty");
  const std::size_t equals = words[0].find_first_of("=/");
  if (equals != std::string::npos && words[0][equals] == '=' && words[0].find(' ') > equals) {
    throw Failure(Failure::kInvalid, "{}=... before a command is shell syntax; set it with --env",
                  words[0].substr(0, equals));
  }
  // A single word that is not a file's name may be a whole command in quotes, the form that
  // `compare` takes.
  const bool is_line = words.size() == 1 && access(words[0].c_str(), F_OK) != 0;
  return is_line ? command_of_line(words[0], false) : command_of(words);
}

experiments::CommandTemplate template_of_arguments(const std::vector<std::string>& words,
                                                   bool shell) {
  const v1::Command command = command_of_arguments(words, shell);
  if (shell) return {*command.arguments().rbegin(), true};
  return experiments::CommandTemplate(
      std::vector(command.arguments().begin(), command.arguments().end()));
}

void refuse_unexpanded(const CommandOptions& options, const experiments::Settings& settings) {
  for (const experiments::Setting& setting : settings) {
    const auto uses = [&](const std::string& text) {
      return experiments::placeholders_in(text).contains(setting.name);
    };
    if (std::ranges::any_of(options.variables, uses)) {
      throw Failure(Failure::kInvalid,
                    "--env takes no placeholder; start the command with: env NAME={{{}}}",
                    setting.name);
    }
    if (uses(options.output) || std::ranges::any_of(options.names, uses)) {
      throw Failure(Failure::kInvalid, "--output and --name take no placeholder such as {{{}}}",
                    setting.name);
    }
  }
}

void describe_commands(const CommandOptions& options, const std::vector<v1::Command>& commands,
                       v1::SubmitRequest& submit, Arguments& arguments) {
  if (!options.names.empty() && options.names.size() != commands.size()) {
    throw Failure(Failure::kInvalid, "give --name once for each of the {} commands",
                  commands.size());
  }
  v1::CommandSpec& spec = *submit.mutable_spec()->mutable_command();
  for (std::size_t index = 0; index < commands.size(); ++index) {
    v1::Command& command = *spec.add_commands() = commands[index];
    if (!options.names.empty()) command.set_name(options.names[index]);
  }
  add_steps("--prepare", options.prepares, options.shell, &v1::Command::mutable_prepare, spec);
  add_steps("--cleanup", options.cleanups, options.shell, &v1::Command::mutable_cleanup, spec);
  // Set the default explicitly, so that a daemon too old to know it refuses the request. Such a
  // daemon would otherwise send the output to /dev/null and use one core.
  spec.set_output(v1::TO_PIPE);
  check_input(options.input);
  spec.set_input(options.input);
  spec.set_directory(std::filesystem::current_path());
  describe_surroundings(options, spec, submit.detach(), arguments);
  if (const auto revision = revision_of(spec.directory())) *submit.mutable_revision() = *revision;
}

void describe_suite(const CommandOptions& options, experiments::SuiteOptions suite,
                    const std::optional<experiments::CommandTemplate>& command,
                    v1::SubmitRequest& submit, Arguments& arguments) {
  v1::RunSpec& whole = *submit.mutable_spec();
  refuse_unexpanded(options, suite.settings);
  suite.common.MergeFrom(whole);
  suite.common.clear_timeout();
  describe_surroundings(options, *suite.common.mutable_command(), submit.detach(), arguments);
  if (!command && !options.harness.cases().empty()) {
    // In a suite's file they select the entries.
    suite.cases.assign(options.harness.cases().begin(), options.harness.cases().end());
    suite.common.mutable_command()->mutable_harness()->clear_cases();
  }
  experiments::Suite loaded = command ? experiments::make_suite(entry_of(*command, options), suite)
                                      : experiments::load_suite(suite);
  *whole.mutable_suite() = std::move(loaded.spec);
  add_revisions(loaded.folder, submit);
}

}  // namespace counters::client
