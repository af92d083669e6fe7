// Text as numbered lines and words, and the exception that blames one of those lines.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace counters::exchange {

/// read_results adds the file's name. Line 0 stands for the whole file.
class Malformed : public std::runtime_error {
 public:
  template <typename... Args>
  Malformed(std::size_t line, fmt::format_string<Args...> format, Args&&... args)
      : runtime_error(fmt::format(format, std::forward<Args>(args)...)), line_(line) {}

  std::size_t line() const { return line_; }

 private:
  std::size_t line_;
};

struct Line {
  std::string_view text;  ///< Without its ending.
  std::size_t number = 0;
  bool is_ended = true;  ///< The last line of a file that was cut short is not.
};

/// A lone CR, as a progress bar writes it, also ends a line, but the next keeps its number.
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
/// Nothing unless all of `text` is a number that a double holds. NaN and Inf are numbers here.
std::optional<double> to_number(std::string_view text);
/// Fit for a message or a parameter, whatever `text` holds.
std::string excerpt(std::string_view text, std::size_t bytes = 80);

}  // namespace counters::exchange
