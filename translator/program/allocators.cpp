#include "translator/program/allocators.hpp"

namespace counters::translator {
namespace {

constexpr std::string_view kAllocatorNames[] = {"malloc",        "calloc",         "realloc",
                                                "aligned_alloc", "posix_memalign", "memalign",
                                                "valloc",        "pvalloc"};

bool names_allocator(std::string_view names, std::size_t offset) {
  const std::string_view rest = names.substr(std::min(offset, names.size()));
  return std::ranges::any_of(kAllocatorNames, [&](std::string_view name) {
    return rest.size() > name.size() && rest[name.size()] == '\0' && rest.starts_with(name);
  });
}

}  // namespace

bool Allocators::add(const ElfFile& file, Address bias, Address begin, Address end) {
  const std::size_t known = functions_.size();
  // A dynamic program's allocator must be exported, or the C library would not use it.
  ElfFile::Symbols symbols = file.symbols(SHT_DYNSYM);
  const bool is_dynamic = symbols.entries.size() > 1;
  if (!is_dynamic) symbols = file.symbols(SHT_SYMTAB);
  for (const Elf64_Sym& symbol : symbols.entries) {
    const Address entry = symbol.st_value + bias;
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
        entry >= begin && entry < end && names_allocator(symbols.names, symbol.st_name)) {
      functions_[entry] = {entry + symbol.st_size, file.is_library()};
    }
  }
  return functions_.size() > known;
}

void Allocators::remove(Address begin, Address end) {
  functions_.erase(functions_.lower_bound(begin), functions_.lower_bound(end));
}

Address Allocators::next_entry_after(Address address) const {
  const auto next = functions_.upper_bound(address);
  return next == functions_.end() ? 0 : next->first;
}

bool Allocators::is_inner_call(Address from, Address to) const {
  const auto callee = functions_.find(to);
  if (callee == functions_.end()) return false;
  const auto after = functions_.upper_bound(from);
  return callee->second.is_in_library ||
         (after != functions_.begin() && from < std::prev(after)->second.end);
}

}  // namespace counters::translator
