#include "engine/process/redaction.hpp"

#include <algorithm>
#include <cctype>
#include <functional>
#include <string_view>

namespace counters::engine {
namespace {

constexpr std::size_t kShortestInherited = 4;
constexpr std::size_t kShortestWithinWords = 6;

struct Occurrence {
  std::size_t first, last;
  std::string_view name;
};

bool is_whole_word(const std::string& text, std::size_t first, std::size_t last) {
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  // An escape such as %2F or \244 ends in a letter or a digit too.
  const bool follows_escape = first >= 4 && (text[first - 3] == '%' || text[first - 4] == '\\');
  return (follows_escape || !is_letter(first - 1)) && !is_letter(last);
}

void find_text(const std::string& text, std::string_view wanted, std::string_view name,
               std::vector<Occurrence>& found) {
  for (auto at = text.find(wanted); at != std::string::npos; at = text.find(wanted, at + 1)) {
    if (wanted.size() >= kShortestWithinWords || is_whole_word(text, at, at + wanted.size())) {
      found.push_back({at, at + wanted.size(), name});
    }
  }
}

/// Splits `value` at its separators, and calls `take` for each part of at least kShortestInherited
/// bytes. Does nothing if `value` has no separator.
void for_each_part(std::string_view value, bool (*separates)(char),
                   const std::function<void(std::string_view)>& take) {
  if (std::ranges::none_of(value, separates)) return;
  for (auto first = value.begin(); first != value.end();) {
    const auto last = std::find_if(first, value.end(), separates);
    if (static_cast<std::size_t>(last - first) >= kShortestInherited) take({first, last});
    first = last == value.end() ? last : last + 1;
  }
}

/// Whether a shell's trace or JSON may escape `byte`. Both leave the text between such bytes
/// unchanged, so that text can still be found.
bool may_be_escaped(char byte) {
  return (byte & 0x80) != 0 ||
         std::string_view("\n\r\t'\"\\$`").find(byte) != std::string_view::npos;
}

bool is_no_letter(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) == 0; }

/// Tells a likely secret key from the ordinary words of a path, which inherited variables are full
/// of.
bool looks_like_a_key(std::string_view word) {
  constexpr std::size_t kShortestKey = 8;
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  return word.size() >= kShortestKey && std::ranges::any_of(word, is_digit);
}

}  // namespace

std::size_t bytes_for_redaction(const std::vector<std::string>& environment) {
  std::size_t longest = 0;
  for (const std::string& variable : environment) longest = std::max(longest, variable.size());
  return kErrorTailBytes + longest;
}

std::string redacted_tail(const std::string& text, const std::vector<std::string>& environment,
                          const std::vector<std::string>& chosen) {
  if (text.empty()) return text;
  std::vector<Occurrence> found;
  for (const std::string_view variable : environment) {
    const std::string_view name = variable.substr(0, variable.find('='));
    const std::string_view value = variable.substr(std::min(name.size() + 1, variable.size()));
    const bool is_chosen = std::ranges::count(chosen, name) > 0;
    if (value.size() < (is_chosen ? 1 : kShortestInherited)) continue;
    find_text(text, value, name, found);
    for_each_part(value, may_be_escaped,
                  [&](std::string_view part) { find_text(text, part, name, found); });
    // Also look for the value's words one by one. They survive percent-encoding in a URL, and a
    // URL's password may be printed on its own.
    const bool has_password = value.find("://") != value.npos && value.find('@') != value.npos;
    for_each_part(value, is_no_letter, [&](std::string_view word) {
      if (is_chosen || has_password || looks_like_a_key(word)) find_text(text, word, name, found);
    });
  }
  std::ranges::sort(found, {}, [](const Occurrence& of) { return std::pair(of.first, ~of.last); });
  std::string tail;
  std::size_t done = text.size() - std::min(text.size(), kErrorTailBytes);
  for (const Occurrence& each : found) {
    if (each.last <= done) continue;
    tail.append(text, done, std::max(each.first, done) - done).append("$").append(each.name);
    done = each.last;
  }
  tail.append(text, done);
  return tail.substr(tail.size() - std::min(tail.size(), kErrorTailBytes));
}

}  // namespace counters::engine
