// Turns commands, as users type them, into a request. Every function throws an INVALID Failure for
// bad input.
#pragma once

#include <string>
#include <vector>

#include "client/arguments.hpp"
#include "experiments/suites/suite.hpp"

namespace counters::client {

struct CommandOptions {
  std::vector<std::string> names, prepares, cleanups, variables;
  std::string input, output;
  bool shell = false, show_output = false, ignore_failure = false;
  v1::HarnessSpec harness;
};

v1::Command command_of_line(const std::string& line, bool shell);
v1::Command command_of_arguments(const std::vector<std::string>& words, bool shell);

experiments::CommandTemplate template_of_arguments(const std::vector<std::string>& words,
                                                   bool shell);

/// Sets the workload of `submit`. Stores in `arguments` the settings that stay with the client: the
/// commands' environment and --show-output.
void describe_commands(const CommandOptions& options, const std::vector<v1::Command>& commands,
                       v1::SubmitRequest& submit, Arguments& arguments);
/// Refuses placeholders in --env, --output and --name, where they would not be expanded. A suite
/// file's variables are expanded into the stored benchmark, but values of --env may be secrets and
/// must stay out of it.
void refuse_unexpanded(const CommandOptions& options, const experiments::Settings& settings);
/// Like describe_commands, for a suite. If `command` is given, the suite is that command with its
/// placeholders filled from `suite.settings`. Otherwise the suite is read from `suite.file`.
void describe_suite(const CommandOptions& options, experiments::SuiteOptions suite,
                    const std::optional<experiments::CommandTemplate>& command,
                    v1::SubmitRequest& submit, Arguments& arguments);

}  // namespace counters::client
