#include "translator/code/decoder.hpp"

#include "libcounters/kernel/translation.hpp"

namespace counters::translator {
namespace {

const ZydisDecoder kDecoder = [] {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  return decoder;
}();

/// kRax for al, eax or rax, and so on.
Register general_register(ZydisRegister part) {
  const ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
  if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15) return kNoRegister;
  return static_cast<Register>(whole - ZYDIS_REGISTER_RAX);
}

Register register_of(const ZydisDecodedOperand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER ? general_register(operand.reg.value)
                                                     : kNoRegister;
}

bool mentions(const ZydisDecodedOperand& operand, Register wanted) {
  if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) return register_of(operand) == wanted;
  return general_register(operand.mem.base) == wanted ||
         general_register(operand.mem.index) == wanted;
}

}  // namespace

Instruction::Problem Instruction::decode(Address address, std::span<const std::uint8_t> code) {
  address_ = address;
  bytes_ = code.data();
  const ZyanStatus status =
      ZydisDecoderDecodeInstruction(&kDecoder, &context_, code.data(), code.size(), &decoded_);
  if (status == ZYDIS_STATUS_NO_MORE_DATA) return Problem::kCutOff;
  if (!ZYAN_SUCCESS(status)) return Problem::kUnknown;
  flow_ = find_flow();
  flags_set_ = find_flags_set();
  return find_problem();
}

std::span<const ZydisDecodedOperand> Instruction::operands(Operands& buffer,
                                                           std::uint8_t most) const {
  const std::uint8_t count = std::min(most, decoded_.operand_count);
  ZydisDecoderDecodeOperands(&kDecoder, &context_, &decoded_, buffer.data(), count);
  return {buffer.data(), count};
}

Instruction::Problem Instruction::find_problem() const {
  constexpr std::uint64_t kLegacySystemCall = 0x80;
  switch (decoded_.mnemonic) {
    case ZYDIS_MNEMONIC_RDGSBASE:
    case ZYDIS_MNEMONIC_WRGSBASE:
    case ZYDIS_MNEMONIC_LGS:
      return Problem::kUsesGs;
    case ZYDIS_MNEMONIC_INT:
      if (decoded_.raw.imm[0].value.u != kLegacySystemCall) break;
      [[fallthrough]];
    case ZYDIS_MNEMONIC_IRET:
    case ZYDIS_MNEMONIC_IRETD:
    case ZYDIS_MNEMONIC_IRETQ:
    case ZYDIS_MNEMONIC_SYSENTER:
    case ZYDIS_MNEMONIC_XBEGIN:
      return Problem::kUnsupportedTransfer;
    default:
      break;
  }
  if ((decoded_.attributes & ZYDIS_ATTRIB_HAS_SEGMENT_GS) != 0) return Problem::kUsesGs;
  const bool has_short_address =
      decoded_.address_width != 64 &&
      (is_rip_relative() || flow_ == Flow::kIndirectJump || flow_ == Flow::kIndirectCall);
  if (decoded_.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || has_short_address)
    return Problem::kUnsupportedTransfer;
  return Problem::kNone;
}

Flow Instruction::find_flow() const {
  const bool is_direct = decoded_.raw.imm[0].is_relative != 0;
  switch (decoded_.mnemonic) {
    case ZYDIS_MNEMONIC_JMP:
      return is_direct ? Flow::kJump : Flow::kIndirectJump;
    case ZYDIS_MNEMONIC_CALL:
      return is_direct ? Flow::kCall : Flow::kIndirectCall;
    case ZYDIS_MNEMONIC_RET:
      return Flow::kReturn;
    case ZYDIS_MNEMONIC_JRCXZ:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
      return Flow::kConditionalOnRcx;
    case ZYDIS_MNEMONIC_POPFQ:
      return Flow::kPopFlags;
    case ZYDIS_MNEMONIC_SYSCALL:
      return Flow::kSystemCall;
    case ZYDIS_MNEMONIC_INT:
    case ZYDIS_MNEMONIC_INT1:
    case ZYDIS_MNEMONIC_INT3:
    case ZYDIS_MNEMONIC_HLT:
    case ZYDIS_MNEMONIC_UD0:
    case ZYDIS_MNEMONIC_UD1:
    case ZYDIS_MNEMONIC_UD2:
      return Flow::kTrap;
    case ZYDIS_MNEMONIC_NOP:
      return decoded_.raw.disp.value == detail::kTranslatorMark ? Flow::kRequest : Flow::kOnward;
    default:
      return is_direct ? Flow::kConditional : Flow::kOnward;
  }
}

FlagsSet Instruction::find_flags_set() const {
  switch (decoded_.mnemonic) {
    case ZYDIS_MNEMONIC_ADD:
    case ZYDIS_MNEMONIC_AND:
    case ZYDIS_MNEMONIC_CMP:
    case ZYDIS_MNEMONIC_NEG:
    case ZYDIS_MNEMONIC_OR:
    case ZYDIS_MNEMONIC_SUB:
    case ZYDIS_MNEMONIC_TEST:
    case ZYDIS_MNEMONIC_XOR:
    case ZYDIS_MNEMONIC_COMISD:
    case ZYDIS_MNEMONIC_COMISS:
    case ZYDIS_MNEMONIC_UCOMISD:
    case ZYDIS_MNEMONIC_UCOMISS:
    case ZYDIS_MNEMONIC_VCOMISD:
    case ZYDIS_MNEMONIC_VCOMISS:
    case ZYDIS_MNEMONIC_VUCOMISD:
    case ZYDIS_MNEMONIC_VUCOMISS:
    case ZYDIS_MNEMONIC_POPCNT:
      return FlagsSet::kAll;
    case ZYDIS_MNEMONIC_DEC:
    case ZYDIS_MNEMONIC_INC:
      return FlagsSet::kAllButCarry;
    default:
      return FlagsSet::kNotAll;
  }
}

bool Instruction::reads_flags() const {
  return decoded_.cpu_flags != nullptr && decoded_.cpu_flags->tested != 0;
}

bool Instruction::is_rip_relative() const {
  return (decoded_.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0 && decoded_.raw.disp.size != 0;
}

std::variant<Register, Memory> Instruction::pointer() const {
  Operands buffer;
  const ZydisDecodedOperand& operand = operands(buffer, 1).front();
  if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) return register_of(operand);
  return Memory{
      general_register(operand.mem.base),
      is_rip_relative() ? static_cast<std::int64_t>(relative_address()) : operand.mem.disp.value,
      general_register(operand.mem.index), std::max<std::uint8_t>(operand.mem.scale, 1),
      operand.mem.segment == ZYDIS_REGISTER_FS ? Segment::kFs : Segment::kFlat};
}

Register Instruction::spare_base() const {
  // A RIP-relative operand ignores the prefix bit that extends a base register, so it may be set.
  const auto& raw = decoded_.raw;
  bool is_extended = raw.rex.B != 0;
  if (decoded_.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) is_extended = raw.vex.B == 0;
  if (decoded_.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX) is_extended = raw.evex.B == 0;
  if (decoded_.encoding == ZYDIS_INSTRUCTION_ENCODING_XOP) is_extended = raw.xop.B == 0;
  Operands buffer;
  const auto used = operands(buffer);
  for (const Register low : {kRsi, kRdi, kRbp, kRbx}) {
    const auto candidate = static_cast<Register>(is_extended ? low + kR8 : low);
    if (std::ranges::none_of(used, [&](const auto& each) { return mentions(each, candidate); }))
      return candidate;
  }
  __builtin_trap();  // No instruction with a memory operand uses all four.
}

Register Instruction::overwritten_register() const {
  constexpr std::uint8_t kBothAreRegisters = 3;
  const ZydisMnemonic mnemonic = decoded_.mnemonic;
  const bool is_move = mnemonic == ZYDIS_MNEMONIC_MOV || mnemonic == ZYDIS_MNEMONIC_MOVZX ||
                       mnemonic == ZYDIS_MNEMONIC_MOVSXD;
  const bool has_memory = (decoded_.attributes & ZYDIS_ATTRIB_HAS_MODRM) != 0
                              ? decoded_.raw.modrm.mod != kBothAreRegisters
                              : decoded_.raw.disp.size != 0;
  if (decoded_.operand_width < 32 || !(mnemonic == ZYDIS_MNEMONIC_LEA || (is_move && !has_memory)))
    return kNoRegister;
  Operands buffer;
  const auto both = operands(buffer, 2);
  const Register written = register_of(both[0]);
  return written == kRsp || mentions(both[1], written) ? kNoRegister : written;
}

StackGrowth Instruction::stack_growth() const {
  const ZydisMnemonic mnemonic = decoded_.mnemonic;
  if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_ENTER) return {true};
  // This test spares most instructions the decoding of their operands.
  const auto& modrm = decoded_.raw.modrm;
  const bool may_name_rsp =
      decoded_.operand_width == 64 && (modrm.reg == kRsp || (modrm.mod == 3 && modrm.rm == kRsp));
  if (!may_name_rsp || !(mnemonic == ZYDIS_MNEMONIC_SUB || mnemonic == ZYDIS_MNEMONIC_ADD ||
                         mnemonic == ZYDIS_MNEMONIC_AND || mnemonic == ZYDIS_MNEMONIC_MOV ||
                         mnemonic == ZYDIS_MNEMONIC_LEA)) {
    return {};
  }
  Operands buffer;
  const auto both = operands(buffer, 2);
  if (register_of(both[0]) != kRsp) return {};
  if (both[1].type == ZYDIS_OPERAND_TYPE_IMMEDIATE && mnemonic != ZYDIS_MNEMONIC_AND) {
    const std::int64_t bytes =
        mnemonic == ZYDIS_MNEMONIC_SUB ? both[1].imm.value.s : -both[1].imm.value.s;
    return bytes > 0 && fits_32_bits(bytes) ? StackGrowth{true, static_cast<std::int32_t>(bytes)}
                                            : StackGrowth{};
  }
  const Register subtracted = mnemonic == ZYDIS_MNEMONIC_SUB ? register_of(both[1]) : kNoRegister;
  if (subtracted != kNoRegister && subtracted != kRsp) return {true, 0, subtracted};
  return {!mentions(both[1], kRbp)};  // From rbp, it leaves a frame.
}

bool Instruction::writes_memory() const {
  Operands buffer;
  return std::ranges::any_of(operands(buffer), [](const ZydisDecodedOperand& operand) {
    return operand.type == ZYDIS_OPERAND_TYPE_MEMORY &&
           (operand.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0 &&
           operand.mem.base != ZYDIS_REGISTER_RSP;
  });
}

}  // namespace counters::translator
