// The groups of options that mean the same in every command that has them.
#pragma once

#include "client/options/command_options.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

void add_measuring_options(CLI::App& app, v1::RunSpec& spec);
void add_command_options(CLI::App& app, CommandOptions& options);
void add_verdict_options(CLI::App& app, v1::CompareSpec& spec);
/// Those of a group that a command has no use for.
void remove_options(CLI::App& app, std::initializer_list<const char*> names);

/// Of an app that allows extras. As a declared positional, a command in brackets would be a list.
std::vector<std::string> positionals_of(const CLI::App& app);

}  // namespace counters::client
