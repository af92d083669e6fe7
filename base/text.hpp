// Text from users, made fit for protobuf strings and terminals.
#pragma once

#include <string>
#include <string_view>

namespace counters {

bool is_utf8(std::string_view bytes);

/// Whether it is UTF-8 without control characters.
bool is_plain_text(std::string_view bytes);

/// Safe to show. Control characters, those that change the direction of text or break its line, and
/// bytes that are no UTF-8 become \xNN.
std::string printable(std::string_view bytes);

/// At most `bytes` of UTF-8 `text`, with dots in place of its middle.
std::string shortened(std::string_view text, std::size_t bytes);

}  // namespace counters
