// Tells what the translator needs to know about one instruction of the program. Zydis does the
// decoding. It checks a stack canary through fs, so fs must be the translator's while it runs.
#pragma once

#include <Zydis/Zydis.h>

#include <optional>
#include <span>
#include <variant>

#include "translator/code/operands.hpp"

namespace counters::translator {

/// Where control goes after an instruction.
enum class Flow : std::uint8_t {
  kOnward,
  kTrap,  ///< It raises a signal, so what follows may not be code.
  kSystemCall,
  kRequest,   ///< libcounters asks for the thread's count.
  kPopFlags,  ///< It may switch single-stepping on.
  // The rest are branches.
  kConditional,
  kConditionalOnRcx,
  kJump,
  kCall,
  kIndirectJump,
  kIndirectCall,
  kReturn,
};

/// Which of the arithmetic flags an instruction sets without regard to their old values.
enum class FlagsSet : std::uint8_t { kNotAll, kAllButCarry, kAll };

/// How an instruction, other than a call, may lower the stack pointer.
struct StackGrowth {
  bool is_possible = false;
  std::int32_t bytes = 0;              ///< If it subtracts a constant.
  Register by_register = kNoRegister;  ///< If it subtracts a register.
};

class Instruction {
 public:
  enum class Problem { kNone, kCutOff, kUnknown, kUnsupportedTransfer, kUsesGs };

  /// `code` is a copy of what lies at `address`, and must outlive this.
  Problem decode(Address address, std::span<const std::uint8_t> code);

  Address address() const { return address_; }
  Address end() const { return address_ + decoded_.length; }
  std::span<const std::uint8_t> bytes() const { return {bytes_, decoded_.length}; }

  Flow flow() const { return flow_; }
  bool is_branch() const { return flow_ >= Flow::kConditional; }
  bool is_call() const { return flow_ == Flow::kCall || flow_ == Flow::kIndirectCall; }
  /// Of a direct branch.
  Address target() const { return end() + decoded_.raw.imm[0].value.s; }
  Condition condition() const { return static_cast<Condition>(decoded_.opcode & 0xf); }
  /// Where an indirect branch takes its target from. A RIP-relative operand is given as absolute.
  std::variant<Register, Memory> pointer() const;
  /// The bytes of arguments that a return removes.
  std::int32_t popped_bytes() const {
    return static_cast<std::uint16_t>(decoded_.raw.imm[0].value.u);
  }

  bool is_rip_relative() const;
  Address relative_address() const { return end() + decoded_.raw.disp.value; }
  std::size_t displacement_at() const { return decoded_.raw.disp.offset; }
  /// A register that it does not use, and that Emitter::copy_with_base() can give it.
  Register spare_base() const;

  FlagsSet flags_set() const { return flags_set_; }
  bool reads_flags() const;
  /// A register that it replaces whole without reading it. Only for instructions that cannot fault,
  /// since a signal handler would see the old value.
  Register overwritten_register() const;
  StackGrowth stack_growth() const;
  /// Other than through the stack pointer.
  bool writes_memory() const;

 private:
  using Operands = std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT>;

  std::span<const ZydisDecodedOperand> operands(Operands& buffer,
                                                std::uint8_t most = ZYDIS_MAX_OPERAND_COUNT) const;
  Problem find_problem() const;
  Flow find_flow() const;
  FlagsSet find_flags_set() const;

  Address address_;
  const std::uint8_t* bytes_;
  Flow flow_;
  FlagsSet flags_set_;
  ZydisDecoderContext context_;
  ZydisDecodedInstruction decoded_;
};

}  // namespace counters::translator
