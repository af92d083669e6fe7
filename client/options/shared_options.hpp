// The groups of options that mean the same in every command that has them.
#pragma once

#include "client/options/command_options.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

// The help's headings for the options of one kind of workload.
inline constexpr char kForSum[] = "For sum";
inline constexpr char kForCommands[] = "For commands";
inline constexpr char kForSuites[] = "For suites";
inline constexpr char kForProcesses[] = "For a running process";

void add_measuring_options(CLI::App& app, v1::RunSpec& spec);
void add_pid_option(CLI::App& app, v1::RunSpec& spec);
/// Throws an INVALID Failure for an option that does not go with --pid.
void check_pid_options(const CLI::App& app, const v1::RunSpec& spec);
void add_command_options(CLI::App& app, CommandOptions& options);
void add_harness_options(CLI::App& app, v1::HarnessSpec& spec);
void add_verdict_options(CLI::App& app, v1::CompareSpec& spec);
/// Removes options that were added as part of a group but do not apply to this subcommand.
void remove_options(CLI::App& app, std::initializer_list<const char*> names);

/// The positional arguments of an `app` that allows extras. Commands are taken as extras because
/// CLI11 would parse a declared positional in brackets as a list.
std::vector<std::string> positionals_of(const CLI::App& app);

}  // namespace counters::client
