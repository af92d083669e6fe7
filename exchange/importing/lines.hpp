// Text as numbered lines and words, and the exception that blames one of those lines.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace counters::exchange {

/// An error in a file's contents. read_results adds the file's name. Line 0 means the whole file.
class Malformed : public std::runtime_error {
 public:
  template <typename... Args>
  Malformed(std::size_t line, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), line_(line) {}

  std::size_t line() const { return line_; }
  /// The message after `FILE:LINE:`, or after `FILE:` if no line is to blame.
  std::string located_in(std::string_view file) const;

 private:
  std::size_t line_;
};

/// Text that cannot be read, and that may never have been meant as results. That is an error in a
/// file that has no other results, but not in what a program printed.
class Doubt : public Malformed {
 public:
  using Malformed::Malformed;
  explicit Doubt(const Malformed& error) : Malformed(error) {}
};

struct Line {
  std::string_view text;  ///< Without its ending.
  std::size_t number = 0;
  bool is_ended = true;  ///< False for the last line of a file that was cut short.
};

/// Iterates over the lines of a text. A lone CR, as a progress bar writes, also ends a line, but
/// does not advance the line number.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}
  std::optional<Line> next();

 private:
  std::string_view rest_;
  std::size_t number_ = 1;
};

inline constexpr std::string_view kDigits = "0123456789";
inline constexpr std::string_view kBlanks = " \t\r\n";

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
inline bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool is_digits(std::string_view text);
std::string_view trimmed(std::string_view text);
/// Removes the first word from `text`. Empty if there is none.
std::string_view take_word(std::string_view& text);
/// Empty unless all of `text` is a number that fits in a double. NaN and Inf count as numbers.
std::optional<double> to_number(std::string_view text);
/// Removes a terminal's escape sequences, such as those for colours.
std::string without_escapes(std::string_view text);
/// Any `text`, made printable and shortened to `bytes`, for use in a message or a parameter.
std::string excerpt(std::string_view text, std::size_t bytes = 80);

}  // namespace counters::exchange
