// Text from users, made fit for protobuf strings and terminals.
#pragma once

#include <string>
#include <string_view>

namespace counters {

bool is_utf8(std::string_view bytes);

/// Valid UTF-8 without control characters: those, and bytes that are no UTF-8, become \xNN.
std::string printable(std::string_view bytes);

}  // namespace counters
