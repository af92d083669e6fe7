#include "exchange/importing/lines.hpp"

#include <algorithm>
#include <charconv>

#include "base/text.hpp"

namespace counters::exchange {

std::string Malformed::located_in(std::string_view file) const {
  return fmt::format("{}:{} {}", file, line_ > 0 ? fmt::format("{}:", line_) : "", what());
}

std::optional<Line> Lines::next() {
  if (rest_.empty()) return std::nullopt;
  const auto end = std::ranges::find_if(rest_, [](char c) { return c == '\n' || c == '\r'; });
  const Line line{{rest_.begin(), end}, number_, end != rest_.end()};
  rest_.remove_prefix(std::min(rest_.find_first_not_of('\r', line.text.size()), rest_.size()));
  if (rest_.starts_with('\n')) {
    rest_.remove_prefix(1);
    ++number_;
  }
  return line;
}

bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view take_word(std::string_view& text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  std::size_t length = 0;
  while (length < text.size() && !is_blank(text[length])) ++length;
  const std::string_view word = text.substr(0, length);
  text.remove_prefix(length);
  return word;
}

std::optional<double> to_number(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

std::string without_escapes(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  while (!text.empty()) {
    const std::size_t escape = std::min(text.find('\x1b'), text.size());
    plain += text.substr(0, escape);
    text.remove_prefix(std::min(escape + 1, text.size()));
    // ECMA-48: an optional bracket, then parameters, then one final character.
    if (text.starts_with('[')) text.remove_prefix(1);
    while (!text.empty() && text.front() >= ' ' && text.front() <= '?') text.remove_prefix(1);
    if (!text.empty() && text.front() >= '@' && text.front() <= '~') text.remove_prefix(1);
  }
  // Under TERM=screen and TERM=linux, the end of a colour includes the character "shift in".
  std::erase(plain, '\x0f');
  return plain;
}

std::string excerpt(std::string_view text, std::size_t bytes) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~'; };
  if (text.size() <= bytes && std::ranges::all_of(text, is_plain)) return std::string(text);
  // Escaping a whole line of binary data would take long, and most of it would be dropped.
  return shortened(printable(shortened(text, 4 * bytes)), bytes);
}

}  // namespace counters::exchange
