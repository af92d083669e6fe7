#include "base/text.hpp"

#include <fmt/format.h>

#include <boost/locale/utf.hpp>

namespace counters {
namespace {

namespace utf = boost::locale::utf;

/// Removes one character from `bytes`, or one byte if they do not start with a character.
utf::code_point take_character(std::string_view& bytes) {
  const char* next = bytes.data();
  const utf::code_point point = utf::utf_traits<char>::decode(next, bytes.data() + bytes.size());
  const bool is_valid = point != utf::illegal && point != utf::incomplete;
  bytes.remove_prefix(is_valid ? next - bytes.data() : 1);
  return is_valid ? point : utf::illegal;
}

bool is_control(utf::code_point point) { return point < 0x20 || (point >= 0x7f && point <= 0x9f); }

/// Whether the character reverses or breaks the text around it, as it would in terminals,
/// spreadsheets and browsers alike.
bool changes_layout(utf::code_point point) {
  return point == 0x061c || point == 0x200e || point == 0x200f ||
         (point >= 0x2028 && point <= 0x202e) || (point >= 0x2066 && point <= 0x2069);
}

}  // namespace

bool is_plain_text(std::string_view bytes) {
  while (!bytes.empty()) {
    const utf::code_point point = take_character(bytes);
    if (point == utf::illegal || is_control(point)) return false;
  }
  return true;
}

bool is_utf8(std::string_view bytes) {
  while (!bytes.empty()) {
    if (take_character(bytes) == utf::illegal) return false;
  }
  return true;
}

std::string printable(std::string_view bytes) {
  std::string text;
  while (!bytes.empty()) {
    const std::string_view before = bytes;
    const utf::code_point point = take_character(bytes);
    const std::string_view character = before.substr(0, before.size() - bytes.size());
    if (point != utf::illegal && !is_control(point) && !changes_layout(point)) {
      text += character;
      continue;
    }
    for (const char byte : character) text += fmt::format("\\x{:02x}", std::uint8_t(byte));
  }
  return text;
}

std::string shortened(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return std::string(text);
  const auto is_inside_character = [&](std::size_t at) { return (text[at] & 0xc0) == 0x80; };
  std::size_t head = (bytes - 3) / 2;
  std::size_t tail = text.size() - (bytes - 3 - head);
  while (head > 0 && is_inside_character(head)) --head;
  while (tail < text.size() && is_inside_character(tail)) ++tail;
  return fmt::format("{}...{}", text.substr(0, head), text.substr(tail));
}

}  // namespace counters
