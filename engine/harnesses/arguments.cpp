#include "engine/harnesses/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <sstream>

namespace counters::engine {

Launch with_arguments(Launch launch, const std::vector<std::string>& more) {
  launch.arguments.insert(launch.arguments.end(), more.begin(), more.end());
  return launch;
}

bool has_option(const std::vector<std::string>& arguments, std::string_view name) {
  return std::ranges::any_of(
      arguments, [&](std::string_view each) { return each.substr(0, each.find('=')) == name; });
}

std::optional<std::string> option_value(const std::vector<std::string>& arguments,
                                        std::string_view name) {
  std::optional<std::string> value;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    std::string_view word = arguments[index];
    if (word.starts_with("--") && !name.starts_with("--")) word.remove_prefix(1);
    if (word == name && index + 1 < arguments.size()) value = arguments[index + 1];
    if (word.starts_with(name) && word.substr(name.size()).starts_with('='))
      value = word.substr(name.size() + 1);
  }
  return value;
}

std::optional<std::uint64_t> iterations_in(const std::optional<std::string>& length) {
  if (!length || !length->ends_with('x')) return std::nullopt;
  std::uint64_t count = 0;
  std::from_chars(length->data(), length->data() + length->size(), count);
  return count > 0 ? std::optional(count) : std::nullopt;
}

// POSIX leaves a backslash before any other character undefined, so closing brackets get none.
std::string exact_pattern(std::string_view text) {
  constexpr std::string_view kSpecial = ".[\\()*+?{|^$";
  std::string pattern = "^";
  for (const char c : text) {
    if (kSpecial.find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern + "$";
}

std::string seconds_text(Nanoseconds time) {
  return fmt::format("{:.9f}", std::chrono::duration<double>(time).count());
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

}  // namespace counters::engine
