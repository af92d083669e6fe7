#include "translator/program/loader.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <bit>
#include <cstring>

namespace counters::translator {
namespace {

int protection_of(const Elf64_Phdr& segment) {
  return PROT_READ | ((segment.p_flags & PF_W) != 0 ? PROT_WRITE : 0) |
         ((segment.p_flags & PF_X) != 0 ? PROT_EXEC : 0);
}

/// Reserves room for all segments, and returns what must be added to their addresses.
std::optional<Address> reserve(const ElfFile& file) {
  Address low = UINT64_MAX, high = 0, alignment = kPageBytes;
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type != PT_LOAD) continue;
    low = std::min(low, page_start(segment.p_vaddr));
    high = std::max(high, page_end(segment.p_vaddr + segment.p_memsz));
    if (std::has_single_bit(segment.p_align)) alignment = std::max(alignment, segment.p_align);
  }
  const bool is_fixed = file.header().e_type == ET_EXEC;
  const long start = system_call(
      SYS_mmap, is_fixed ? low : 0, high - low + (is_fixed ? 0 : alignment - kPageBytes), PROT_NONE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | (is_fixed ? MAP_FIXED_NOREPLACE : 0), -1, 0);
  if (is_error(start)) return std::nullopt;
  return is_fixed ? 0 : (start - low + alignment - 1) & ~(alignment - 1);
}

bool map_segment(const Elf64_Phdr& segment, int descriptor, Address bias, AddressSpace& space) {
  const int protection = protection_of(segment);
  const Address begin = page_start(segment.p_vaddr + bias),
                end = page_end(segment.p_vaddr + bias + segment.p_memsz);
  const Address data_end = segment.p_vaddr + bias + segment.p_filesz;
  const Address zeros = segment.p_filesz == 0 ? begin : page_end(data_end);
  if (zeros > begin) {
    const std::uint64_t offset = page_start(segment.p_offset);
    if (is_error(system_call(SYS_mmap, begin, zeros - begin, protection, MAP_PRIVATE | MAP_FIXED,
                             descriptor, offset)))
      return false;
    space.add_file(begin, {zeros, protection}, descriptor, offset);
    if (segment.p_memsz > segment.p_filesz && (protection & PROT_WRITE) != 0)
      std::memset(pointer_to<void>(data_end), 0, zeros - data_end);
  }
  if (end <= zeros) return true;
  space.add(zeros, {end, protection});
  return !is_error(system_call(SYS_mmap, zeros, end - zeros, protection,
                               MAP_PRIVATE | MAP_FIXED | MAP_ANONYMOUS, -1, 0));
}

/// Returns the bias.
std::optional<Address> map_image(const ElfFile& file, int descriptor, AddressSpace& space) {
  const std::optional<Address> bias = file ? reserve(file) : std::nullopt;
  if (!bias) return std::nullopt;
  for (const Elf64_Phdr& segment : file.segments()) {
    if (segment.p_type == PT_LOAD && !map_segment(segment, descriptor, *bias, space))
      return std::nullopt;
  }
  return bias;
}

Address address_of_headers(const ElfFile& file) {
  for (const Elf64_Phdr& segment : file.segments()) {
    const std::uint64_t within = file.header().e_phoff - segment.p_offset;
    if (segment.p_type == PT_LOAD && within < segment.p_filesz) return segment.p_vaddr + within;
  }
  return 0;
}

void add_vdso(Address start, AddressSpace& space) {
  const auto& header = *pointer_to<const Elf64_Ehdr>(start);
  for (const Elf64_Phdr& segment :
       std::span(pointer_to<const Elf64_Phdr>(start + header.e_phoff), header.e_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    space.add_code(start,
                   {.end = page_end(start + segment.p_memsz),
                    .protection = PROT_READ | PROT_EXEC,
                    .bias = start - segment.p_vaddr},
                   "[vdso]");
  }
}

/// Returns the stack pointer.
Address write_stack(const StartingStack& stack) {
  std::vector<Address> words{stack.arguments.size()};
  for (const auto* strings : {&stack.arguments, &stack.environment}) {
    words.insert(words.end(), strings->begin(), strings->end());
    words.push_back(0);
  }
  for (const Elf64_auxv_t& entry : stack.auxiliary)
    words.insert(words.end(), {entry.a_type, entry.a_un.a_val});
  constexpr Address kAlignment = 16;
  const Address pointer = (stack.top - words.size() * sizeof(Address)) & ~(kAlignment - 1);
  std::ranges::copy(words, pointer_to<Address>(pointer));
  return pointer;
}

Address find_stack_floor(Address top) {
  constexpr std::uint64_t kMostStackBytes = std::uint64_t{1} << 40;
  rlimit limit{};
  system_call(SYS_getrlimit, RLIMIT_STACK, &limit);
  return page_start(top - std::min<std::uint64_t>(limit.rlim_cur, kMostStackBytes));
}

}  // namespace

StartingStack read_starting_stack(char** arguments) {
  StartingStack stack;
  const auto* word = reinterpret_cast<const Address*>(arguments);
  for (auto* strings : {&stack.arguments, &stack.environment}) {
    while (*word != 0) strings->push_back(*word++);
    ++word;
  }
  do {
    stack.auxiliary.push_back({word[0], {word[1]}});
    word += 2;
  } while (stack.auxiliary.back().a_type != AT_NULL);
  stack.top = to_word(word);
  return stack;
}

std::optional<LoadedProgram> load_program(int descriptor, const std::string& name,
                                          StartingStack stack, AddressSpace& space) {
  const ElfFile file(descriptor);
  const std::optional<Address> bias = map_image(file, descriptor, space);
  if (!bias) return std::nullopt;
  const Address own_entry = file.header().e_entry + *bias;
  Address entry = own_entry, linker_bias = 0;
  if (const std::string path = file.interpreter(); !path.empty()) {
    const File opened(system_call(SYS_open, path.c_str(), O_RDONLY | O_CLOEXEC));
    const ElfFile linker(opened.get());
    const std::optional<Address> mapped = map_image(linker, opened.get(), space);
    if (!mapped) return std::nullopt;
    linker_bias = *mapped;
    entry = linker.header().e_entry + linker_bias;
  }
  const Address floor = find_stack_floor(stack.top);
  if (const Elf64_Phdr* wish = file.segment(PT_GNU_STACK);
      wish != nullptr && (wish->p_flags & PF_X) != 0) {
    system_call(SYS_mprotect, page_start(stack.top), kPageBytes,
                protection_of(*wish) | PROT_GROWSDOWN);
    space.add(floor, {page_start(stack.top) + kPageBytes, protection_of(*wish)});
  }
  stack.top -= name.size() + 1;
  std::memcpy(pointer_to<char>(stack.top), name.c_str(), name.size() + 1);
  for (auto& [type, value] : stack.auxiliary) {
    if (type == AT_PHDR) value.a_val = address_of_headers(file) + *bias;
    if (type == AT_PHNUM) value.a_val = file.header().e_phnum;
    if (type == AT_ENTRY) value.a_val = own_entry;
    if (type == AT_BASE) value.a_val = linker_bias;
    if (type == AT_EXECFN) value.a_val = stack.top;
    if (type == AT_SYSINFO_EHDR) add_vdso(value.a_val, space);
  }
  return LoadedProgram{entry, write_stack(stack), floor, entry == own_entry};
}

}  // namespace counters::translator
