#include "engine/harnesses/program_marks.hpp"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstring>
#include <string>

#include "base/descriptor.hpp"

namespace counters::engine {
namespace {

/// Text that only a harness's library has. Its first character is kept apart, or our own programs
/// would have the text too.
struct HarnessMark {
  v1::Harness kind;
  char first;
  std::string_view rest;
};
constexpr HarnessMark kHarnessMarks[] = {
    {v1::GOOGLE_BENCHMARK, '[', "--benchmark_list_tests={true|false}]"},
    {v1::GOOGLE_BENCHMARK, '_', "ZN9benchmark8internal"},  // What it takes from the shared library.
    {v1::GO_TEST, 'r', "un only benchmarks matching `regexp`"},
    {v1::CRITERION, 'C', "riterion Benchmark"},
};

v1::Harness find_mark(std::string_view bytes) {
  for (const HarnessMark& mark : kHarnessMarks) {
    for (const char* from = bytes.data() + 1; from < bytes.end(); ++from) {
      from = static_cast<const char*>(
          memmem(from, bytes.end() - from, mark.rest.data(), mark.rest.size()));
      if (from == nullptr) break;
      if (from[-1] == mark.first) return mark.kind;
    }
  }
  return v1::NO_HARNESS;
}

v1::Harness find_mark_in(const Descriptor& file, const Elf64_Phdr& segment) {
  constexpr std::size_t kBlockBytes = 256 << 10, kOverlapBytes = 64;
  std::string block(std::min<std::size_t>(kBlockBytes + kOverlapBytes, segment.p_filesz), '\0');
  for (std::size_t at = 0; at < segment.p_filesz; at += kBlockBytes) {
    const ssize_t got =
        pread(file.get(), block.data(), block.size(), static_cast<off_t>(segment.p_offset + at));
    if (got <= 0) break;
    if (const v1::Harness kind = find_mark({block.data(), std::size_t(got)});
        kind != v1::NO_HARNESS)
      return kind;
  }
  return v1::NO_HARNESS;
}

}  // namespace

// Only the constants are searched, since debug information may take gigabytes.
v1::Harness harness_linked_into(const Path& program) {
  const Descriptor file(open(program.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  Elf64_Ehdr header{};
  if (pread(file.get(), &header, sizeof header, 0) != sizeof header ||
      memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64)
    return v1::NO_HARNESS;
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    const auto at = static_cast<off_t>(header.e_phoff + index * sizeof segment);
    if (pread(file.get(), &segment, sizeof segment, at) != sizeof segment) break;
    // Some linkers put the constants in one segment with the code, which then starts the file.
    const bool is_code_alone = (segment.p_flags & PF_X) != 0 && segment.p_offset != 0;
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_W) != 0 || is_code_alone) continue;
    if (const v1::Harness kind = find_mark_in(file, segment); kind != v1::NO_HARNESS) return kind;
  }
  return v1::NO_HARNESS;
}

}  // namespace counters::engine
