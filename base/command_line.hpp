// Between a command's arguments and one line of text, by the quoting rules of a POSIX shell.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace counters {

/// Takes quotes and backslashes. Throws an INVALID Failure for anything else that a shell would
/// act on, since passing it on as an argument would measure another command than was meant.
std::vector<std::string> split_command(std::string_view line);

/// Printable, and read back by bash as the same bytes.
std::string quote_argument(std::string_view argument);

/// Any range of arguments, as one line.
std::string quote_command(const auto& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += (line.empty() ? "" : " ") + quote_argument(argument);
  }
  return line;
}

}  // namespace counters
