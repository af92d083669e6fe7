#include "why_commands.hpp"

namespace counters::client {

Command define_explain(CLI::App& /*app*/) { return nullptr; }

}  // namespace counters::client
