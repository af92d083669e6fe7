// libdw's own search needs .debug_aranges, which Clang and Go do not write, and walks a whole unit
// for each address. So the units and their functions are indexed here.
#include "profile/symbols/source_index.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <map>
#include <unordered_map>

namespace counters::profile {

/// Entries of the debug information, by the addresses that they cover.
class EntryRanges {
 public:
  void add(Dwarf_Die entry) {
    Dwarf_Addr base = 0, start = 0, end = 0;
    for (std::ptrdiff_t at = 0; (at = dwarf_ranges(&entry, at, &base, &start, &end)) > 0;) {
      // The linker moves the code that it discards to address 0 or 1.
      if (start > 1 && start < end) by_start_.insert({start, {end, entry}});
    }
  }

  Dwarf_Die* find(std::uint64_t address) {
    auto next = by_start_.upper_bound(address);
    if (next == by_start_.begin() || address >= (--next)->second.first) return nullptr;
    return &next->second.second;
  }

 private:
  std::map<std::uint64_t, std::pair<std::uint64_t, Dwarf_Die>> by_start_;
};

namespace {

void add_functions(Dwarf_Die scope, EntryRanges& functions, int depth = 0) {
  constexpr int kDeepest = 64;
  Dwarf_Die entry;
  if (depth == kDeepest || dwarf_child(&scope, &entry) != 0) return;
  do {
    switch (dwarf_tag(&entry)) {
      case DW_TAG_subprogram:
        if (dwarf_hasattr(&entry, DW_AT_declaration) != 0) break;
        functions.add(entry);
        [[fallthrough]];
      case DW_TAG_namespace:
      case DW_TAG_module:
      case DW_TAG_class_type:
      case DW_TAG_structure_type:
      case DW_TAG_lexical_block:
        add_functions(entry, functions, depth + 1);
        break;
      default:
        break;
    }
  } while (dwarf_siblingof(&entry, &entry) == 0);
}

/// Moves `scope` to its block or inlined call that holds the address, if there is one.
bool enter_scope(Dwarf_Die& scope, std::uint64_t address) {
  Dwarf_Die entry;
  if (dwarf_child(&scope, &entry) != 0) return false;
  do {
    const int tag = dwarf_tag(&entry);
    if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
        dwarf_haspc(&entry, address) == 1) {
      scope = entry;
      return true;
    }
  } while (dwarf_siblingof(&entry, &entry) == 0);
  return false;
}

void set_call_site(Dwarf_Die& call, SourceFrame& caller) {
  Dwarf_Attribute attribute;
  Dwarf_Word file = 0, line = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  if (dwarf_formudata(dwarf_attr(&call, DW_AT_call_file, &attribute), &file) != 0 ||
      dwarf_formudata(dwarf_attr(&call, DW_AT_call_line, &attribute), &line) != 0 ||
      dwarf_getsrcfiles(dwarf_diecu(&call, &unit, nullptr, nullptr), &files, nullptr) != 0) {
    return;
  }
  caller.file = dwarf_filesrc(files, file, nullptr, nullptr);
  caller.line = static_cast<std::uint32_t>(line);
}

const char* symbol_of(Dwarf_Die& call) {
  Dwarf_Attribute attribute;
  for (const unsigned name : {DW_AT_linkage_name, DW_AT_MIPS_linkage_name, DW_AT_name}) {
    if (const char* text = dwarf_formstring(dwarf_attr_integrate(&call, name, &attribute)))
      return text;
  }
  return "[inlined code]";
}

}  // namespace

struct SourceIndex::Impl {
  EntryRanges& functions_of(Dwarf_Die& unit) {
    const auto [known, is_new] = functions.try_emplace(unit.cu);
    if (!is_new) return known->second;
    Dwarf_Die split{};  // With -gsplit-dwarf, the entries are in a file of their own.
    std::uint8_t type = 0;
    dwarf_cu_info(unit.cu, nullptr, &type, nullptr, &split, nullptr, nullptr, nullptr);
    add_functions(type == DW_UT_skeleton && split.addr != nullptr ? split : unit, known->second);
    return known->second;
  }

  const Name& name_of_call(Dwarf_Die& call) {
    const char* symbol = symbol_of(call);
    const auto [known, is_new] = names.try_emplace(symbol);
    if (is_new) known->second = name_of(symbol);
    return known->second;
  }

  std::uint64_t shift = 0;  ///< From the file's addresses to those of its debug information.
  EntryRanges units;
  std::unordered_map<const Dwarf_CU*, EntryRanges> functions;
  std::unordered_map<const char*, Name> names;
};

SourceIndex::SourceIndex(const ElfFile& file) : impl_(std::make_unique<Impl>()) {
  Dwarf_Addr bias = 0;
  Dwarf* const dwarf = dwfl_module_getdwarf(file.module(), &bias);
  if (dwarf == nullptr) return;
  impl_->shift = file.bias() - bias;
  Dwarf_Die entry;
  for (Dwarf_CU* unit = nullptr;
       dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &entry, nullptr) == 0;) {
    if (entry.addr != nullptr) impl_->units.add(entry);
  }
}

SourceIndex::~SourceIndex() = default;

std::vector<SourceFrame> SourceIndex::frames_at(std::uint64_t address) {
  address += impl_->shift;
  std::vector<SourceFrame> frames(1);
  Dwarf_Die* const unit = impl_->units.find(address);
  if (unit == nullptr) return frames;
  if (const Dwarf_Die* function = impl_->functions_of(*unit).find(address)) {
    for (Dwarf_Die scope = *function; enter_scope(scope, address);) {
      if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine) continue;
      set_call_site(scope, frames.back());
      frames.push_back({&impl_->name_of_call(scope)});
    }
  }
  int number = 0;
  if (Dwarf_Line* line = dwarf_getsrc_die(unit, address); dwarf_lineno(line, &number) == 0) {
    frames.back().file = dwarf_linesrc(line, nullptr, nullptr);
    frames.back().line = number;
  }
  return frames;
}

}  // namespace counters::profile
