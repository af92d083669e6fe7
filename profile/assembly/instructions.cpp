#include "profile/assembly/instructions.hpp"

#include <algorithm>
#include <charconv>
#include <sstream>

#include "base/text.hpp"

namespace counters::profile {
namespace {

using Words = std::initializer_list<std::string_view>;

bool contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }
bool contains_any(std::string_view text, Words parts) {
  return std::ranges::any_of(parts, [&](auto part) { return contains(text, part); });
}
bool starts_with_any(std::string_view text, Words starts) {
  return std::ranges::any_of(starts, [&](auto start) { return text.starts_with(start); });
}
bool is_among(std::string_view text, Words words) { return std::ranges::count(words, text) > 0; }

std::optional<std::uint64_t> parse_address(std::string_view text) {
  if (text.starts_with("0x")) text.remove_prefix(2);
  std::uint64_t address = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), address, 16);
  return error == std::errc() && end == text.end() ? std::optional(address) : std::nullopt;
}

struct Parts {
  std::string_view mnemonic, operands;  ///< Without prefixes, and without the target's name.
};

Parts parts_of(std::string_view text) {
  text = text.substr(0, text.find(" <"));
  for (;;) {
    const std::size_t space = text.find(' ');
    if (space == text.npos) return {text, ""};
    const std::string_view word = text.substr(0, space);
    text.remove_prefix(space + 1);
    if (!is_among(word, {"lock", "rep", "repz", "repnz", "bnd", "notrack", "data16", "addr32", "cs",
                         "ds", "rex.W", "{vex}", "{evex}"})) {
      return {word, text};
    }
  }
}

/// The mnemonic without the `v` prefix of its AVX form.
std::string_view sse_name(Parts parts) {
  return parts.mnemonic.substr(parts.mnemonic.starts_with('v') ? 1 : 0);
}

/// Whether an instruction on xmm registers is scalar. Scalar floating-point code uses those
/// registers too, and copies and clears them whole.
bool is_scalar_sse(Parts parts) {
  const std::string_view name = sse_name(parts);
  const std::string_view operands = parts.operands;
  const std::string_view last = operands.substr(operands.rfind(',') + 1);
  if (is_among(name, {"movaps", "movapd"})) return !contains(operands, "[");
  if (is_among(name, {"pxor", "xorps", "xorpd"}))
    return operands.ends_with(std::string(last) + "," + std::string(last));
  if (name.starts_with("cvt")) return contains_any(name, {"ss2", "sd2", "si2", "sh2"});
  if (starts_with_any(name, {"p", "broadcast"})) return false;
  return name.ends_with("ss") || name.ends_with("sd") || is_among(name, {"movd", "movq"});
}

/// Whether scalar code may use this vector instruction too. SSE has no scalar bitwise operations,
/// nor scalar forms of the loads and spills of their masks.
bool may_be_scalar_sse(Parts parts) {
  const std::string_view name = sse_name(parts);
  return starts_with_any(name, {"andp", "andnp", "orp", "xorp", "blendvp"}) ||
         (name.starts_with("movap") && contains_any(parts.operands, {"[rip", "[rsp", "[rbp-"}));
}

/// Whether the callee never returns, so that the code after the call is a separate block. Go's
/// `morestack` is included because it restarts its caller.
bool never_returns(std::string_view call) {
  return contains_any(call,
                      {"<abort", "<exit@", "<__assert_fail", "<__stack_chk_fail", "<__cxa_throw",
                       "<std::__throw_", "<_Unwind_Resume", "<core::panicking::", "<runtime.panic",
                       "<runtime.gopanic", "<runtime.morestack"});
}

void classify_x86_stack(Parts parts, bool has_frame, Instruction& instruction) {
  const std::string_view name = parts.mnemonic;
  instruction.stores_stack = name == "push";
  instruction.loads_stack = name == "pop" || name == "leave";
  std::size_t at = parts.operands.find("[rsp");
  if (at == std::string_view::npos && has_frame) at = parts.operands.find("[rbp");
  if (at == std::string_view::npos || starts_with_any(name, {"lea", "nop", "prefetch"})) return;
  const bool is_first = at < parts.operands.find(',');
  const bool only_writes =
      starts_with_any(name, {"mov", "vmov", "kmov", "set", "fst", "fnst", "fist"}) ||
      contains_any(name, {"extr", "stmxcsr", "save", "compress", "vpmov", "maskmov"});
  const bool only_reads =
      name.starts_with('f') || contains_any(name, {"ldmxcsr", "rstor"}) ||
      is_among(name, {"cmp", "test", "bt", "push", "call", "jmp", "mul", "imul", "div", "idiv"});
  instruction.loads_stack |= !is_first || !only_writes;
  instruction.stores_stack |= is_first && (only_writes || !only_reads);
}

void classify_x86(Parts parts, bool has_frame, Instruction& instruction) {
  const std::string_view name = parts.mnemonic;
  if (starts_with_any(name, {"j", "loop"}))
    instruction.flow = name == "jmp" ? Instruction::kJump : Instruction::kBranch;
  if (name == "call") instruction.flow = Instruction::kCall;
  if (is_among(name, {"ret", "ud2", "hlt", "int3"})) instruction.flow = Instruction::kReturn;
  if (contains_any(parts.operands, {"zmm", "ZMM"})) {
    instruction.vector_bits = 512;
  } else if (contains_any(parts.operands, {"ymm", "YMM"})) {
    instruction.vector_bits = 256;
  } else if (contains(parts.operands, "xmm") && !is_scalar_sse(parts)) {
    instruction.vector_bits = 128;
    instruction.may_be_scalar = may_be_scalar_sse(parts);
  }
  instruction.is_vector = instruction.vector_bits > 0;
  classify_x86_stack(parts, has_frame, instruction);
}

void classify_arm64(Parts parts, bool has_frame, Instruction& instruction) {
  const std::string_view name = parts.mnemonic;
  const std::string_view operands = parts.operands;
  if (starts_with_any(name, {"b.", "cbz", "cbnz", "tbz", "tbnz"}))
    instruction.flow = Instruction::kBranch;
  if (name == "b" || name == "br") instruction.flow = Instruction::kJump;
  if (name == "bl" || name.starts_with("blr")) instruction.flow = Instruction::kCall;
  if (starts_with_any(name, {"ret", "brk", "udf"})) instruction.flow = Instruction::kReturn;
  // Scalar floating point copies and clears whole registers too.
  const bool is_copy = (name == "mov" && operands.starts_with('v') && !contains(operands, "[")) ||
                       (name == "movi" && operands.ends_with("#0x0"));
  if (starts_with_any(operands, {"z", "{z"}) || contains(operands, ", z")) {
    instruction.is_vector = name != "dc";
  } else if (!is_copy) {
    if (contains_any(operands, {".8b", ".4h", ".2s"})) instruction.vector_bits = 64;
    if (contains_any(operands, {".16b", ".8h", ".4s", ".2d"}) || operands.starts_with('q'))
      instruction.vector_bits = 128;
    instruction.is_vector = instruction.vector_bits > 0;
  }
  const bool is_stack = contains(operands, "[sp") || (has_frame && contains(operands, "[x29"));
  instruction.loads_stack = is_stack && name.starts_with("ld");
  instruction.stores_stack = is_stack && name.starts_with("st");
}

}  // namespace

std::vector<Instruction> parse_listing(std::string_view listing) {
  std::vector<Instruction> instructions;
  std::istringstream lines{std::string(listing)};
  for (std::string line; std::getline(lines, line);) {
    const std::size_t colon = line.find(":\t");
    if (colon == line.npos) continue;
    const std::size_t start = line.find_first_not_of(' ');
    const auto address = parse_address(std::string_view(line).substr(start, colon - start));
    std::istringstream words(line.substr(colon + 2));
    std::string text;
    for (std::string word; words >> word && word != "#" && word != "//";)
      text += (text.empty() ? "" : " ") + word;
    if (address && !text.empty()) instructions.push_back({*address, printable(text)});
  }
  return instructions;
}

void classify(std::vector<Instruction>& function, Architecture architecture) {
  const bool has_frame = std::ranges::any_of(function, [](const Instruction& each) {
    return starts_with_any(each.text, {"mov rbp,rsp", "mov x29, sp", "add x29, sp"});
  });
  for (Instruction& instruction : function) {
    const Parts parts = parts_of(instruction.text);
    (architecture == Architecture::kX86 ? classify_x86 : classify_arm64)(parts, has_frame,
                                                                         instruction);
    instruction.is_nop =
        is_among(parts.mnemonic, {"nop", "int3"}) || instruction.text == "xchg ax,ax";
    instruction.never_returns =
        instruction.flow == Instruction::kCall && never_returns(instruction.text);
    if (instruction.flow == Instruction::kOnward) continue;
    instruction.target = parse_address(parts.operands.substr(parts.operands.rfind(' ') + 1));
  }
}

}  // namespace counters::profile
