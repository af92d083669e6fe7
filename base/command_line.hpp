// Converts between a command's arguments and one line of text, by POSIX shell quoting rules.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace counters {

/// Splits `line` into arguments, honouring quotes and backslashes. Throws an INVALID Failure for
/// any other shell syntax, since passing it on literally would measure a different command than the
/// user meant.
std::vector<std::string> split_command(std::string_view line);

/// Quotes `argument` so that it is printable and bash reads it back as the same bytes.
std::string quote_argument(std::string_view argument);

/// Quotes each of a range of arguments and joins them into one line.
std::string quote_command(const auto& arguments) {
  std::string line;
  for (const std::string& argument : arguments) {
    line += (line.empty() ? "" : " ") + quote_argument(argument);
  }
  return line;
}

}  // namespace counters
