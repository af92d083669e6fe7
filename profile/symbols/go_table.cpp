// The layout is that of pcHeader, functab and _func in Go's src/runtime.
#include "profile/symbols/go_table.hpp"

#include <cstring>

namespace counters::profile {
namespace {

/// 0 beyond the end.
template <typename Number>
Number number_at(std::string_view bytes, std::uint64_t offset) {
  Number number = 0;
  if (offset <= bytes.size() && sizeof number <= bytes.size() - offset)
    memcpy(&number, bytes.data() + offset, sizeof number);
  return number;
}

}  // namespace

std::vector<Symbol> read_go_table(std::string_view table, std::uint64_t text_start) {
  constexpr std::uint32_t kFrom118 = 0xfffffff0, kFrom120 = 0xfffffff1;
  const auto half = [&](std::uint64_t offset) { return number_at<std::uint32_t>(table, offset); };
  const auto word = [&](std::uint64_t offset) { return number_at<std::uint64_t>(table, offset); };
  const std::uint64_t count = word(8), names = word(32), entries = word(64);
  if ((half(0) != kFrom118 && half(0) != kFrom120) || count > table.size() / 8) return {};
  // The header has the start of Go's code, unless that is left to the loader.
  if (word(24) != 0) text_start = word(24);
  std::vector<Symbol> symbols;
  for (std::uint64_t entry = entries; symbols.size() < count; entry += 8) {
    const std::uint64_t name = names + half(entries + half(entry + 4) + 4);
    if (name >= table.size()) return {};
    symbols.push_back({table.substr(name, table.find('\0', name) - name),
                       {text_start + half(entry), text_start + half(entry + 8)}});
  }
  return symbols;
}

}  // namespace counters::profile
