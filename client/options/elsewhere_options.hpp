// --on, and the options that go with it.
#pragma once

#include "client/arguments.hpp"
#include "client/options/option_kinds.hpp"

namespace counters::client {

void add_elsewhere_options(CLI::App& app, Elsewhere& elsewhere);

/// Call it once `subcommand` is parsed. Notes in `arguments` what another host needs of its
/// options. Throws an INVALID Failure if they do not go with --on.
void finish_elsewhere_options(const CLI::App& subcommand, Arguments& arguments);

}  // namespace counters::client
