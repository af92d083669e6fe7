#include "translator/program/address_space.hpp"

#include <sys/mman.h>

namespace counters::translator {
namespace {

bool is_executable(const Mapping& mapping) { return (mapping.protection & PROT_EXEC) != 0; }
bool is_volatile(const Mapping& mapping) {
  return mapping.is_shared || (mapping.protection & PROT_WRITE) != 0;
}

}  // namespace

std::optional<std::pair<Address, Mapping>> AddressSpace::find(Address address) const {
  const auto after = mappings_.upper_bound(address);
  if (after == mappings_.begin() || std::prev(after)->second.end <= address) return std::nullopt;
  return *std::prev(after);
}

void AddressSpace::split_at(Address address) {
  const auto found = find(address);
  if (!found || found->first == address) return;
  mappings_[found->first].end = address;
  mappings_[address] = found->second;
}

bool AddressSpace::has_code(Address begin, Address end) const {
  const auto first = find(begin);
  return std::any_of(mappings_.lower_bound(first ? first->first : begin),
                     mappings_.lower_bound(std::max(begin, end)),
                     [](const auto& each) { return is_executable(each.second); });
}

bool AddressSpace::remove(Address begin, Address end) {
  const bool had_code = has_code(begin, end);
  split_at(begin);
  split_at(end);
  mappings_.erase(mappings_.lower_bound(begin), mappings_.lower_bound(end));
  allocators_.remove(begin, end);
  return had_code;
}

bool AddressSpace::add(Address begin, const Mapping& mapping) {
  const bool had_code = remove(begin, mapping.end);
  mappings_[begin] = mapping;
  return had_code;
}

void AddressSpace::add_code(Address begin, Mapping mapping, const std::string& module) {
  if (counts_.are_by_address()) mapping.module = counts_.add_module(module);
  mappings_[begin] = mapping;
}

bool AddressSpace::add_file(Address begin, Mapping mapping, int descriptor, std::uint64_t offset) {
  const bool had_code = add(begin, mapping);
  if (!is_executable(mapping)) return had_code;
  const ElfFile file(descriptor);
  if (!file) return had_code;
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 ||
        segment.p_offset + segment.p_filesz <= offset ||
        segment.p_offset >= offset + (mapping.end - begin)) {
      continue;
    }
    mapping.bias = (begin - offset) - (segment.p_vaddr - segment.p_offset);
    // A second allocator may call the first, or be entered by other names.
    if (allocators_.add(file, mapping.bias, begin, mapping.end) && ++modules_with_allocator_ > 1)
      counts_.ledger().misses_allocations = true;
    if (counts_.are_by_address()) add_code(begin, mapping, path_of(descriptor));
    break;
  }
  return had_code;
}

bool AddressSpace::protect(Address begin, Address end, int protection) {
  split_at(begin);
  split_at(end);
  bool has_changed_code = false;
  for (Address next = begin; next < end;) {
    auto mapping = mappings_.lower_bound(next);
    if (mapping == mappings_.end() || mapping->first > next) {
      const Address gap_end = mapping == mappings_.end() ? end : std::min(end, mapping->first);
      mapping = mappings_.emplace(next, Mapping{gap_end, PROT_NONE}).first;
    }
    has_changed_code = has_changed_code ||
                       (is_executable(mapping->second) && mapping->second.protection != protection);
    mapping->second.protection = protection;
    next = mapping->second.end;
  }
  return has_changed_code;
}

std::optional<CodeOrigin> AddressSpace::origin_of(Address address) const {
  const auto found = find(address);
  if (!found || !is_executable(found->second)) return std::nullopt;
  const Mapping& own = found->second;
  CodeOrigin origin{own.end, is_volatile(own), own.module, own.bias};
  // An instruction may reach into the next mapping.
  if (const auto next = own.end - address <= kPageBytes ? find(own.end) : std::nullopt;
      next && is_executable(next->second)) {
    origin.end = next->second.end;
    origin.is_volatile = origin.is_volatile || is_volatile(next->second);
  }
  return origin;
}

}  // namespace counters::translator
