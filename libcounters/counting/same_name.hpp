// Inline comparison of names, for code that runs in every span. A call to memcmp would cost twice
// as much.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>

namespace counters::detail {

template <typename Word>
[[gnu::always_inline]] inline bool is_same_word(const char* a, const char* b, std::size_t at) {
  return std::memcmp(a + at, b + at, sizeof(Word)) == 0;
}

/// Equivalent to `a == b`. Compares a word at a time; the last word may overlap the one before it.
[[gnu::always_inline]] inline bool is_same_name(std::string_view a, std::string_view b) noexcept {
  const std::size_t size = a.size();
  if (size != b.size()) return false;
  if (size >= 8) {
    std::size_t at = size - 8;
    for (; at > 8; at -= 8) {
      if (!is_same_word<std::uint64_t>(a.data(), b.data(), at)) return false;
    }
    return is_same_word<std::uint64_t>(a.data(), b.data(), at) &&
           is_same_word<std::uint64_t>(a.data(), b.data(), 0);
  }
  if (size >= 4) {
    return is_same_word<std::uint32_t>(a.data(), b.data(), 0) &&
           is_same_word<std::uint32_t>(a.data(), b.data(), size - 4);
  }
  return size == 0 || (a[0] == b[0] && a[size / 2] == b[size / 2] && a[size - 1] == b[size - 1]);
}

}  // namespace counters::detail
