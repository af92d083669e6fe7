#include "exchange/go/go_line.hpp"

#include <algorithm>

#include "exchange/importing/imported_case.hpp"
#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

bool starts_with_tab(std::string_view text) {
  const std::size_t at = text.find_first_not_of(' ');
  return at != text.npos && text[at] == '\t';
}

}  // namespace

bool is_go_name(std::string_view word) {
  return word.starts_with(kGoPrefix) &&
         (word.size() == kGoPrefix.size() || !is_lower(word[kGoPrefix.size()]));
}

std::optional<GoName> find_go_name(std::string_view line) {
  std::string_view rest = line;
  const std::string_view first = take_word(rest);
  if (is_go_name(first)) return GoName{first, rest, starts_with_tab(rest)};
  if (first.ends_with(':') && contains(first, ".go:")) return std::nullopt;  // From b.Log.
  for (std::size_t at = line.find(kGoPrefix); at != line.npos; at = line.find(kGoPrefix, at)) {
    rest = line.substr(at);
    const std::string_view word = take_word(rest);
    if (is_go_name(word) && starts_with_tab(rest)) return GoName{word, rest, true};
    at += word.size();
  }
  return std::nullopt;
}

std::optional<GoNumbers> parse_go_numbers(std::string_view text) {
  const std::string_view count = take_word(text);
  const std::optional<double> iterations = is_digits(count) ? to_number(count) : std::nullopt;
  if (!iterations) return std::nullopt;
  GoNumbers numbers{*iterations};
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const std::optional<double> value = to_number(word);
    const std::string_view unit = take_word(text);
    if (!value || unit.empty() || to_number(unit)) return std::nullopt;
    // Keep at most one value more than the limit, which is enough for the result to be refused
    // later.
    if (numbers.values.size() <= kMostMetrics) numbers.values.push_back({*value, unit});
  }
  return numbers;
}

std::optional<GoNumbers> find_go_numbers(std::string_view text) {
  constexpr int kMostTabs = 64;
  std::size_t tab = text.find('\t');
  for (int tried = 0; tab != text.npos && tried < kMostTabs; ++tried) {
    const std::size_t start = text.substr(0, tab).find_last_not_of(kDigits) + 1;
    if (tab >= kGoCountWidth && start < tab) {
      const std::size_t column = std::min(start, tab - kGoCountWidth);
      std::optional<GoNumbers> numbers = parse_go_numbers(text.substr(column));
      if (numbers && !numbers->values.empty()) return numbers;
    }
    tab = text.find('\t', tab + 1);
  }
  return std::nullopt;
}

std::optional<GoSetting> parse_go_setting(std::string_view line) {
  if (line.empty() || !is_lower(line.front())) return std::nullopt;
  const std::size_t colon = line.find_first_of(": \tABCDEFGHIJKLMNOPQRSTUVWXYZ");
  if (colon == line.npos || line[colon] != ':') return std::nullopt;
  const std::string_view value = line.substr(colon + 1);
  if (!value.empty() && !contains(kBlanks, value.substr(0, 1))) return std::nullopt;
  return GoSetting{line.substr(0, colon), trimmed(value)};
}

}  // namespace counters::exchange
