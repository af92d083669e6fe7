// An x86-64 ELF program or library, mapped for reading. libelf cannot be used here, since it calls
// malloc.
#pragma once

#include <elf.h>

#include <span>
#include <string_view>

#include "translator/host/system.hpp"

namespace counters::translator {

class ElfFile {
 public:
  /// The file need not stay open.
  explicit ElfFile(int descriptor);
  ElfFile(const ElfFile&) = delete;
  ~ElfFile();

  /// False for any other kind of file. Nothing else may then be called.
  explicit operator bool() const { return header_ != nullptr; }

  const Elf64_Ehdr& header() const { return *header_; }
  std::span<const Elf64_Phdr> segments() const {
    return table<Elf64_Phdr>(header_->e_phoff, header_->e_phnum);
  }
  /// Null if there is none of that type.
  const Elf64_Phdr* segment(Elf64_Word type) const;
  /// The path of the dynamic linker. Empty for a static program.
  std::string interpreter() const;

  /// Whether it has a name by which programs link to it.
  bool is_library() const;

  struct Symbols {
    std::span<const Elf64_Sym> entries;
    std::string_view names;
  };
  /// `type` is SHT_DYNSYM or SHT_SYMTAB.
  Symbols symbols(Elf64_Word type) const;

 private:
  /// Empty unless it lies within the file.
  template <class Entry>
  std::span<const Entry> table(std::uint64_t offset, std::uint64_t count) const {
    if (offset > bytes_ || count > (bytes_ - offset) / sizeof(Entry)) return {};
    return {pointer_to<const Entry>(start_ + offset), count};
  }

  Address start_ = 0;
  std::uint64_t bytes_ = 0;
  const Elf64_Ehdr* header_ = nullptr;
};

}  // namespace counters::translator
