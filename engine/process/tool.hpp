// Other programs that answer a question, such as git. None of this is measured.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/process/spawn.hpp"

namespace counters::engine {

struct ToolAnswer {
  bool succeeded = false;
  std::string output, errors;
};

/// Runs it from PATH in the C locale, and waits. Empty if there is no such program.
std::optional<ToolAnswer> ask_tool(std::vector<std::string> arguments,
                                   std::vector<std::string> environment = own_environment(),
                                   Session session = Session::kSame);

/// In a list of NAME=VALUE, in place of any other value.
void set_variable(std::vector<std::string>& environment, const std::string& assignment);
/// The value in such a list; the last, if there are several.
std::optional<std::string> find_variable(const std::vector<std::string>& environment,
                                         const std::string& name);

}  // namespace counters::engine
