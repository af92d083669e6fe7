// counterctl's command line, with the table of its commands.
#pragma once

#include <variant>

#include "client/arguments.hpp"

namespace counters::client {

/// An exit status if there is nothing to do, having printed the help or the mistake.
std::variant<Arguments, int> parse_arguments(int argc, char** argv);

}  // namespace counters::client
