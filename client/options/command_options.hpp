// From commands as users type them to a request. Everything throws an INVALID Failure.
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
};

v1::Command command_of_line(const std::string& line, bool shell);
v1::Command command_of_arguments(const std::vector<std::string>& words, bool shell);

experiments::CommandTemplate template_of_arguments(const std::vector<std::string>& words,
                                                   bool shell);

/// Sets the workload of `submit`, and in `arguments` what stays with the client.
void describe_commands(const CommandOptions& options, const std::vector<v1::Command>& commands,
                       v1::SubmitRequest& submit, Arguments& arguments);
/// Of the suite's file, or else of one `command` that has placeholders for the suite's settings.
void describe_suite(const CommandOptions& options, experiments::SuiteOptions suite,
                    const std::optional<experiments::CommandTemplate>& command,
                    v1::SubmitRequest& submit, Arguments& arguments);

}  // namespace counters::client
