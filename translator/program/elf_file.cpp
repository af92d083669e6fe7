#include "translator/program/elf_file.hpp"

#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>

namespace counters::translator {

ElfFile::ElfFile(int descriptor) {
  struct stat status {};
  if (system_call(SYS_fstat, descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return;
  // Read the start first: touching a mapping of some other file could give it memory.
  Elf64_Ehdr header{};
  system_call(SYS_pread64, descriptor, &header, sizeof header, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
      header.e_machine != EM_X86_64 || (header.e_type != ET_EXEC && header.e_type != ET_DYN) ||
      header.e_phentsize != sizeof(Elf64_Phdr)) {
    return;
  }
  const long start =
      system_call(SYS_mmap, 0, status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (is_error(start)) return;
  start_ = start;
  bytes_ = status.st_size;
  header_ = table<Elf64_Ehdr>(0, 1).data();
  if (header_ != nullptr && segment(PT_LOAD) == nullptr) header_ = nullptr;
}

ElfFile::~ElfFile() {
  if (start_ != 0) system_call(SYS_munmap, start_, bytes_);
}

const Elf64_Phdr* ElfFile::segment(Elf64_Word type) const {
  const auto all = segments();
  const auto found = std::ranges::find(all, type, &Elf64_Phdr::p_type);
  return found == all.end() ? nullptr : &*found;
}

std::string ElfFile::interpreter() const {
  const Elf64_Phdr* named = segment(PT_INTERP);
  if (named == nullptr) return {};
  const auto path = table<char>(named->p_offset, named->p_filesz);
  return {path.begin(), std::ranges::find(path, '\0')};
}

bool ElfFile::is_library() const {
  const Elf64_Phdr* dynamic = segment(PT_DYNAMIC);
  if (dynamic == nullptr) return false;
  const auto entries = table<Elf64_Dyn>(dynamic->p_offset, dynamic->p_filesz / sizeof(Elf64_Dyn));
  return std::ranges::find(entries, DT_SONAME, &Elf64_Dyn::d_tag) != entries.end();
}

ElfFile::Symbols ElfFile::symbols(Elf64_Word type) const {
  const auto sections = table<Elf64_Shdr>(header_->e_shoff, header_->e_shnum);
  const auto found = std::ranges::find(sections, type, &Elf64_Shdr::sh_type);
  if (found == sections.end() || found->sh_link >= sections.size()) return {};
  const auto names =
      table<char>(sections[found->sh_link].sh_offset, sections[found->sh_link].sh_size);
  return {table<Elf64_Sym>(found->sh_offset, found->sh_size / sizeof(Elf64_Sym)),
          {names.data(), names.size()}};
}

}  // namespace counters::translator
