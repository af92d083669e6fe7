// The commands that find out why one build is slower. Each adds its options to `app`, and returns
// what executes it with their values.
#pragma once

#include "arguments.hpp"
#include "option_kinds.hpp"

namespace counters::client {

Command define_matrix(CLI::App& app);
Command define_flags(CLI::App& app);
Command define_explain(CLI::App& app);

}  // namespace counters::client
