#include "engine/redaction.hpp"

#include <algorithm>
#include <cctype>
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
  return !is_letter(first - 1) && !is_letter(last);
}

void find_text(const std::string& text, std::string_view wanted, std::string_view name,
               std::vector<Occurrence>& found) {
  for (auto at = text.find(wanted); at != std::string::npos; at = text.find(wanted, at + 1)) {
    if (wanted.size() >= kShortestWithinWords || is_whole_word(text, at, at + wanted.size())) {
      found.push_back({at, at + wanted.size(), name});
    }
  }
}

/// A shell's trace and JSON escape these characters, and leave the parts between as they are.
void find_parts(const std::string& text, std::string_view value, std::string_view name,
                std::vector<Occurrence>& found) {
  constexpr std::string_view kEscaped = "\n\r\t'\"\\$`";
  if (value.find_first_of(kEscaped) == std::string_view::npos) return;
  for (std::size_t first = 0; first < value.size();) {
    const std::size_t last = std::min(value.find_first_of(kEscaped, first), value.size());
    if (last - first >= kShortestInherited) {
      find_text(text, value.substr(first, last - first), name, found);
    }
    first = last + 1;
  }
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
    if (value.size() < (std::ranges::count(chosen, name) > 0 ? 1 : kShortestInherited)) continue;
    find_text(text, value, name, found);
    find_parts(text, value, name, found);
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
