// Reads the sections and symbols of an ELF file and its debug file.
#pragma once

#include <map>
#include <span>

#include "profile/symbols/elf_file.hpp"

namespace counters::profile {

struct Layout {
  /// The symbol that holds the address, with its aliases.
  std::span<const Symbol> symbols_at(std::uint64_t address) const;

  std::map<std::string, Range> code_sections;
  std::vector<std::uint64_t> unwind_starts;  ///< Function starts from the unwind table, sorted.
  std::vector<Symbol> symbols;  ///< By their starts. Their texts live as long as the ElfFile.
};

Layout read_layout(const ElfFile& file);

}  // namespace counters::profile
