// Reads the sections and symbols of an ELF file and its debug file.
#pragma once

#include <map>
#include <span>

#include "profile/symbols/elf_file.hpp"

namespace counters::profile {

/// Where nothing says how far a function reaches, code is divided into blocks of this size.
inline constexpr std::uint64_t kBlockBytes = 4096;

struct Layout {
  /// The symbol that holds the address, with its aliases.
  std::span<const Symbol> symbols_at(std::uint64_t address) const;

  std::map<std::string, Range> code_sections;
  std::vector<std::uint64_t> unwind_starts;  ///< Function starts from the unwind table, sorted.
  std::vector<Symbol> symbols;  ///< By their starts. Their texts live as long as the ElfFile.
};

Layout read_layout(const ElfFile& file);

/// How far the code at `range.start` can be taken for one function, if the next known one starts at
/// `range.end`. That is all of a range within kBlockBytes, and otherwise the part that the unwind
/// table describes, which may be empty: handwritten assembly often has no entries there.
std::uint64_t likely_function_end(const ElfFile& file, Range range);

}  // namespace counters::profile
