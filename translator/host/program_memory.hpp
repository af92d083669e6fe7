// Reads and writes memory at addresses that the program gave, which may be bad. Each function says
// whether it succeeded.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "translator/host/system.hpp"

namespace counters::translator {

extern "C" {
bool copy_guarded(Address to, Address from, std::size_t bytes);
/// The signal handler turns a fault at the first label into a jump to the second.
extern const char guarded_copy_instruction[], guarded_copy_failure[];
}

template <class Value>
bool read_program(Address from, Value& value) {
  return copy_guarded(to_word(&value), from, sizeof value);
}

template <class Value>
bool write_program(Address to, const Value& value) {
  return copy_guarded(to, to_word(&value), sizeof value);
}

/// The C string at `from`, copied to `buffer` with its zero byte. Nothing if it does not fit.
std::optional<std::string_view> read_string(Address from, std::span<char> buffer);

}  // namespace counters::translator
