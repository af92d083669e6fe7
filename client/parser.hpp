// Parses counterctl's command line. The table of subcommands is in parser.cpp.
#pragma once

#include <variant>

#include "client/arguments.hpp"

namespace counters::client {

/// Returns the arguments. If there is nothing to execute, prints the help, the version or the usage
/// error, and returns an exit status instead.
std::variant<Arguments, int> parse_arguments(std::vector<std::string> words,
                                             const remote::Task* task = nullptr);

}  // namespace counters::client
