// Reads an ELF file's segments, sections and symbols. This is the only file that uses elfutils.
#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/text.hpp"
#include "profile/symbols/module.hpp"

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
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    layout.segments.push_back(
        {{segment.p_offset, segment.p_offset + segment.p_filesz}, segment.p_vaddr});
  }
}

/// Returns whether Go's linker wrote the file.
bool read_sections(Elf* elf, Layout& layout) {
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return false;
  bool is_go = false;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (name == nullptr) continue;
    is_go = is_go || std::string_view(name) == ".go.buildinfo";
    if ((header.sh_flags & SHF_EXECINSTR) != 0)
      layout.code_sections[name] = {header.sh_addr, header.sh_addr + header.sh_size};
  }
  return is_go;
}

/// Adds labels from assembly code, which have no size. A label inside a function is dropped; any
/// other extends to the next symbol.
void add_labels(std::vector<Symbol> labels, Layout& layout) {
  std::map<std::uint64_t, std::uint64_t> ends;
  for (const Symbol& symbol : layout.symbols) ends[symbol.range.start] = symbol.range.end;
  std::erase_if(labels, [&](const Symbol& label) {
    const auto next = ends.upper_bound(label.range.start);
    return next != ends.begin() && label.range.start < std::prev(next)->second;
  });
  for (const Symbol& label : labels) ends[label.range.start] = 0;
  for (const std::uint64_t start : layout.unwind_starts) ends[start] = 0;
  for (Symbol& label : labels) {
    const auto next = ends.upper_bound(label.range.start);
    for (const auto& [name, bounds] : layout.code_sections) {
      if (!bounds.holds(label.range.start)) continue;
      label.range.end = next == ends.end() ? bounds.end : std::min(next->first, bounds.end);
    }
    if (label.range.end > label.range.start) layout.symbols.push_back(std::move(label));
  }
}

void read_symbols(Dwfl_Module* module, std::uint64_t bias, bool is_go, Layout& layout) {
  std::vector<Symbol> labels;
  std::map<std::string, int> sources;
  std::string source;
  const int count = dwfl_module_getsymtab(module);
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
    const std::string_view original = is_go && *text != '_' ? text : original_symbol(text);
    (entry.st_size > 0 ? layout.symbols : labels)
        .push_back({std::string(original),
                    {address - bias, address - bias + entry.st_size},
                    is_local && GELF_ST_VISIBILITY(entry.st_other) == STV_DEFAULT ? source : "",
                    text[original.size()] == '.'});
  }
  add_labels(std::move(labels), layout);
}

}  // namespace

Layout read_layout(const std::string& path) {
  static constexpr Dwfl_Callbacks kCallbacks{.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return {};
  const std::unique_ptr<Dwfl, void (*)(Dwfl*)> session(dwfl_begin(&kCallbacks), dwfl_end);
  Dwfl_Module* module =
      session ? dwfl_report_elf(session.get(), "", path.c_str(), -1, 0, true) : nullptr;
  if (module == nullptr || dwfl_report_end(session.get(), nullptr, nullptr) != 0) return {};
  GElf_Addr bias = 0;
  GElf_Ehdr header;
  Elf* elf = dwfl_module_getelf(module, &bias);
  if (elf == nullptr || gelf_getehdr(elf, &header) == nullptr) return {};
  Layout layout{.machine = header.e_machine};
  read_segments(elf, layout);
  const bool is_go = read_sections(elf, layout);
  read_symbols(module, bias, is_go, layout);
  return layout;
}

}  // namespace counters::profile
