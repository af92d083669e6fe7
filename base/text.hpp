// Text from users, made fit for protobuf strings and terminals.
#pragma once

#include <string>
#include <string_view>

namespace counters {

bool is_utf8(std::string_view bytes);

/// Whether it is UTF-8 without control characters.
bool is_plain_text(std::string_view bytes);

/// Makes `bytes` safe to display. These become \xNN: control characters, characters that change the
/// direction of text or break the line, and bytes that are not valid UTF-8.
std::string printable(std::string_view bytes);

/// Shortens UTF-8 `text` to at most `bytes` bytes by replacing its middle with dots.
std::string shortened(std::string_view text, std::size_t bytes);

}  // namespace counters
