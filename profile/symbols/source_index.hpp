// From an address to its source line and to the functions that were inlined there, by DWARF.
#pragma once

#include <memory>

#include "profile/symbols/elf_file.hpp"

namespace counters::profile {

struct SourceFrame {
  const Name* inlined = nullptr;  ///< Null for the function that holds the machine code.
  const char* file = nullptr;     ///< Null if unknown.
  std::uint32_t line = 0;         ///< Of the address, or of the call to the next frame.
};

class SourceIndex {
 public:
  /// `file` must outlive this.
  explicit SourceIndex(const ElfFile& file);
  ~SourceIndex();

  /// Outermost first, and never empty. What the frames point to lives as long as the index.
  std::vector<SourceFrame> frames_at(std::uint64_t address);

 private:
  struct Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace counters::profile
