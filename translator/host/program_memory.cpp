#include "translator/host/program_memory.hpp"

asm(R"(
  .pushsection .text
  .intel_syntax noprefix
  .globl copy_guarded, guarded_copy_instruction, guarded_copy_failure
copy_guarded:
  mov rcx, rdx
guarded_copy_instruction:
  rep movsb
  mov eax, 1
  ret
guarded_copy_failure:
  xor eax, eax
  ret
  .att_syntax
  .popsection
)");

namespace counters::translator {

std::optional<std::string_view> read_string(Address from, std::span<char> buffer) {
  // A page at a time, since the page after the string's end may not exist.
  for (std::size_t done = 0; done < buffer.size();) {
    const std::size_t bytes =
        std::min(buffer.size() - done, kPageBytes - (from + done) % kPageBytes);
    if (!copy_guarded(to_word(&buffer[done]), from + done, bytes)) break;
    const std::string_view text(buffer.data(), done + bytes);
    if (const std::size_t end = text.find('\0', done); end != text.npos) return text.substr(0, end);
    done += bytes;
  }
  return std::nullopt;
}

}  // namespace counters::translator
