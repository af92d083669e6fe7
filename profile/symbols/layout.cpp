#include "profile/symbols/layout.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <numeric>

#include "base/text.hpp"
#include "profile/symbols/go_table.hpp"

namespace counters::profile {
namespace {

/// Reads the functions' start addresses from the search table of .eh_frame_hdr. Handles only the
/// one encoding that linkers write.
std::vector<std::uint64_t> read_unwind_starts(Elf* elf, const GElf_Phdr& segment) {
  struct Header {
    std::uint8_t version, pointer_encoding, count_encoding, table_encoding;
    std::uint32_t pointer, count;
  } header{};
  struct Entry {
    std::int32_t start, description;
  } entry{};
  const Elf_Data* data = elf_getdata_rawchunk(elf, static_cast<std::int64_t>(segment.p_offset),
                                              segment.p_filesz, ELF_T_BYTE);
  if (data == nullptr || data->d_size < sizeof header) return {};
  const char* bytes = static_cast<const char*>(data->d_buf);
  memcpy(&header, bytes, sizeof header);
  if (header.version != 1 || (header.pointer_encoding & 7) != DW_EH_PE_udata4 ||
      header.count_encoding != DW_EH_PE_udata4 ||
      header.table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4) ||
      header.count > (data->d_size - sizeof header) / sizeof entry) {
    return {};
  }
  std::vector<std::uint64_t> starts;
  for (std::size_t index = 0; index < header.count; ++index) {
    memcpy(&entry, bytes + sizeof header + index * sizeof entry, sizeof entry);
    starts.push_back(segment.p_vaddr + entry.start);
  }
  std::ranges::sort(starts);
  return starts;
}

void read_segments(Elf* elf, Layout& layout) {
  GElf_Phdr segment;
  for (int index = 0; gelf_getphdr(elf, index, &segment) != nullptr; ++index) {
    if (segment.p_type == PT_GNU_EH_FRAME) layout.unwind_starts = read_unwind_starts(elf, segment);
  }
}

void read_sections(Elf* elf, Layout& layout) {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (name == nullptr) continue;
    if ((header.sh_flags & SHF_EXECINSTR) != 0)
      layout.code_sections[name] = {header.sh_addr, header.sh_addr + header.sh_size};
  }
}

/// Adds labels from assembly code, which have no size. A label inside a function is dropped; any
/// other extends to the next symbol. In a stripped file, many functions may lie before that one.
void add_labels(std::vector<Symbol> labels, const ElfFile& file, bool is_stripped, Layout& layout) {
  std::erase_if(labels,
                [&](const Symbol& label) { return !layout.symbols_at(label.range.start).empty(); });
  if (labels.empty()) return;
  std::vector<std::uint64_t> starts = layout.unwind_starts;
  for (const std::vector<Symbol>* each : {&layout.symbols, &labels}) {
    for (const Symbol& symbol : *each) starts.push_back(symbol.range.start);
  }
  std::ranges::sort(starts);
  const auto sorted = std::ssize(layout.symbols);
  for (Symbol& label : labels) {
    const auto next = std::ranges::upper_bound(starts, label.range.start);
    for (const auto& [name, bounds] : layout.code_sections) {
      if (!bounds.holds(label.range.start)) continue;
      label.range.end = next == starts.end() ? bounds.end : std::min(*next, bounds.end);
    }
    if (is_stripped) label.range.end = likely_function_end(file, label.range);
    if (label.range.end > label.range.start) layout.symbols.push_back(std::move(label));
  }
  const auto added = layout.symbols.begin() + sorted;
  std::ranges::stable_sort(added, layout.symbols.end(), {}, &Symbol::start);
  std::ranges::inplace_merge(layout.symbols, added, {}, &Symbol::start);
}

void read_symbols(const ElfFile& file, Layout& layout) {
  Dwfl_Module* const module = file.module();
  const std::uint64_t bias = file.bias();
  std::vector<Symbol> labels;
  std::map<std::string, int> sources;
  std::string source;
  const int count = dwfl_module_getsymtab(module);
  layout.symbols.reserve(std::max(count, 0));
  for (int index = 1; index < count; ++index) {
    GElf_Sym entry;
    GElf_Addr address = 0;
    const char* text =
        dwfl_module_getsym_info(module, index, &entry, &address, nullptr, nullptr, nullptr);
    if (text == nullptr) continue;
    const int type = GELF_ST_TYPE(entry.st_info);
    const bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
    if (type == STT_FILE) {
      // A file symbol has no directory, so two source files may share a name. Number the repeats.
      source = printable(text);
      const int use = ++sources[source];
      if (use > 1 && !source.empty()) source += " #" + std::to_string(use);
    }
    const bool is_code =
        type == STT_FUNC || type == STT_GNU_IFUNC || (type == STT_NOTYPE && !is_local);
    if (!is_code || entry.st_shndx == SHN_UNDEF || *text == '\0') continue;
    // Go's own names contain dots, so keep them whole: `main.cold` is not a part of `main`.
    const std::string_view original = file.is_go() && *text != '_' ? text : original_symbol(text);
    (entry.st_size > 0 ? layout.symbols : labels)
        .push_back({original,
                    {address - bias, address - bias + entry.st_size},
                    is_local && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT ? source : "",
                    text[original.size()] == '.'});
  }
  std::ranges::stable_sort(layout.symbols, {}, &Symbol::start);
  // A debug file's table names source files, and the dynamic linker's does not.
  const bool is_stripped = sources.empty() && file.section(".symtab").empty();
  add_labels(std::move(labels), file, is_stripped, layout);
}

}  // namespace

std::span<const Symbol> Layout::symbols_at(std::uint64_t address) const {
  const auto last = std::ranges::upper_bound(symbols, address, {}, &Symbol::start);
  if (last == symbols.begin()) return {};
  const std::span<const Symbol> aliases(
      std::ranges::lower_bound(symbols.begin(), last, std::prev(last)->start(), {}, &Symbol::start),
      last);
  const auto holds = [&](const Symbol& symbol) { return symbol.range.holds(address); };
  return std::ranges::any_of(aliases, holds) ? aliases : std::span<const Symbol>();
}

Layout read_layout(const ElfFile& file) {
  Layout layout;
  read_segments(file.elf(), layout);
  read_sections(file.elf(), layout);
  read_symbols(file, layout);
  if (file.is_go() && file.section(".symtab").empty()) {
    for (const char* name : {".gopclntab", ".data.rel.ro.gopclntab"}) {
      std::vector<Symbol> own =
          read_go_table(file.section(name), layout.code_sections[".text"].start);
      if (!own.empty()) layout.symbols = std::move(own);
    }
  }
  return layout;
}

std::uint64_t likely_function_end(const ElfFile& file, Range range) {
  if (range.end - range.start <= kBlockBytes) return range.end;
  Dwarf_Addr bias = 0;
  Dwarf_CFI* const table = dwfl_module_eh_cfi(file.module(), &bias);
  const auto is_described = [&](std::uint64_t address) {
    Dwarf_Frame* frame = nullptr;
    if (table == nullptr || dwarf_cfi_addrframe(table, address + file.bias() - bias, &frame) != 0)
      return false;
    std::free(frame);
    return true;
  };
  while (range.start < range.end) {
    const std::uint64_t middle = std::midpoint(range.start, range.end);
    if (is_described(middle))
      range.start = middle + 1;
    else
      range.end = middle;
  }
  return range.end;
}

}  // namespace counters::profile
