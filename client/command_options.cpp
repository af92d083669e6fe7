#include "command_options.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "proto/command_line.hpp"
#include "proto/failure.hpp"

namespace counters::client {
namespace {

v1::Command command_of(const std::vector<std::string>& words) {
  v1::Command command;
  command.mutable_arguments()->Add(words.begin(), words.end());
  return command;
}

/// Every execution has to read the same bytes.
void check_input(const std::string& file) {
  struct stat status {};
  if (stat(file.c_str(), &status) != 0) return;  // --prepare may be about to make it.
  const bool is_descriptor = file.starts_with("/dev/std") || file.starts_with("/dev/fd/");
  if (!is_descriptor && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode))) return;
  throw Failure(v1::Error::INVALID,
                "--input {} is no file that every execution can read again; save it to one first",
                quote_argument(file));
}

std::vector<std::string> environment_with(const std::vector<std::string>& variables,
                                          v1::CommandSpec& spec) {
  std::vector<std::string> environment;
  for (char** variable = environ; *variable != nullptr; ++variable)
    environment.emplace_back(*variable);
  for (const std::string& variable : variables) {
    const std::size_t equals = variable.find('=');
    if (equals == 0 || equals == std::string::npos) {
      throw Failure(v1::Error::INVALID, "--env takes NAME=VALUE");
    }
    const std::string prefix = variable.substr(0, equals + 1);
    std::erase_if(environment, [&](const std::string& each) { return each.starts_with(prefix); });
    environment.push_back(variable);
    spec.add_variables(printable(variable.substr(0, equals)));
  }
  return environment;
}

}  // namespace

v1::Command command_of_line(const std::string& line, bool shell) {
  if (!shell) return command_of(split_command(line));
  if (line.empty()) throw Failure(v1::Error::INVALID, "the command is empty");
  return command_of({"/bin/sh", "-c", line});
}

v1::Command command_of_arguments(const std::vector<std::string>& words, bool shell) {
  if (shell) return command_of_line(fmt::format("{}", fmt::join(words, " ")), true);
  if (words.empty()) throw Failure(v1::Error::INVALID, "the command is empty");
  const std::size_t equals = words[0].find_first_of("=/");
  if (equals != std::string::npos && words[0][equals] == '=' && words[0].find(' ') > equals) {
    throw Failure(v1::Error::INVALID, "{}=... before a command is shell syntax; set it with --env",
                  words[0].substr(0, equals));
  }
  // One word that names no file may be a whole command in quotes, as compare takes them.
  const bool is_line = words.size() == 1 && access(words[0].c_str(), F_OK) != 0;
  return is_line ? command_of_line(words[0], false) : command_of(words);
}

void describe_commands(const CommandOptions& options, const std::vector<v1::Command>& commands,
                       v1::SubmitRequest& submit, Arguments& arguments) {
  if (!options.names.empty() && options.names.size() != commands.size()) {
    throw Failure(v1::Error::INVALID, "give --name once for each of the {} commands",
                  commands.size());
  }
  if (options.prepares.size() > 1 && options.prepares.size() != commands.size()) {
    throw Failure(v1::Error::INVALID, "give --prepare once, or once for each command");
  }
  if (options.show_output && submit.detach()) {
    throw Failure(v1::Error::INVALID, "a detached command has no terminal for --show-output");
  }
  v1::CommandSpec& spec = *submit.mutable_spec()->mutable_command();
  for (std::size_t index = 0; index < commands.size(); ++index) {
    v1::Command& command = *spec.add_commands() = commands[index];
    if (!options.names.empty()) command.set_name(options.names[index]);
    if (options.prepares.empty() || options.prepares[index % options.prepares.size()].empty())
      continue;
    *command.mutable_prepare() =
        command_of_line(options.prepares[index % options.prepares.size()], options.shell);
  }
  check_input(options.input);
  spec.set_input(options.input);
  spec.set_directory(std::filesystem::current_path());
  spec.set_ignore_failure(options.ignore_failure);
  arguments.environment = environment_with(options.variables, spec);
  arguments.show_output = options.show_output;
}

}  // namespace counters::client
