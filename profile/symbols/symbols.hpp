// From the entries of a symbol table to functions: their parts joined, their aliases merged.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <vector>

#include "profile/symbols/names.hpp"

namespace counters::profile {

struct Range {
  std::uint64_t start = 0, end = 0;

  bool holds(std::uint64_t address) const { return start <= address && address < end; }
  /// The part that the two share. They must overlap.
  Range within(Range other) const {
    return {std::max(start, other.start), std::min(end, other.end)};
  }
  // NOLINTNEXTLINE(modernize-use-nullptr): clang-tidy 14 takes the generated 0 for a pointer.
  auto operator<=>(const Range&) const = default;
};

struct Symbol {
  std::uint64_t start() const { return range.start; }

  std::string_view text;
  Range range;
  std::string source;    ///< The source file of a local symbol.
  bool is_part = false;  ///< The symbol had the suffix of a compiler-made part or clone.
};

struct Function {
  std::vector<Name> names;  ///< Any after the first are other functions at the same address.
  std::vector<Range> ranges;
  std::string source;         ///< The source file, if it is static.
  bool has_namesake = false;  ///< Another source file has a static function of this name.
  bool has_symbol = true;

  std::uint64_t bytes() const;
};

std::vector<Function> functions_of(std::vector<Symbol> symbols);

}  // namespace counters::profile
