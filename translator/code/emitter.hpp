// Writes x86-64 instructions. Operands come in Intel's order, and are 64 bits wide unless the name
// says otherwise. This is the only place that knows opcodes. The caller makes sure that there is
// room.
#pragma once

#include <initializer_list>
#include <span>

#include "translator/code/operands.hpp"

namespace counters::translator {

/// The displacement of a jump or call, which can be changed while other threads execute it.
class JumpSite {
 public:
  JumpSite() = default;
  explicit JumpSite(Address displacement) : displacement_(displacement) {}
  void point_to(Address target) const;

 private:
  Address displacement_ = 0;
};

/// An instruction of the program that has a RIP-relative operand.
struct RelativeInstruction {
  std::span<const std::uint8_t> bytes;
  std::size_t displacement_at;
};

class Emitter {
 public:
  explicit Emitter(Address start = 0) : next_(start) {}

  Address here() const { return next_; }
  /// Whether the next instruction can name the address without a register.
  bool reaches(Address address) const;

  // These leave the flags alone.
  void mov(Register to, Register from);
  void mov(Register to, const Memory& from);
  void mov(const Memory& to, Register from);
  void mov(Register to, std::uint64_t value);
  void movzx_16(Register to, Register from);
  void lea(Register to, const Memory& address);
  void push(std::int32_t value);
  void push(const Memory& from);
  void pop(Register to);
  void lahf();
  void seto_al();

  // These change the flags.
  void add(Register to, Register from);
  void sub(Register to, Register from);
  void add_al(std::int8_t value);
  void inc(const Memory& counter);
  void lock_inc(const Memory& counter);
  void cmp(Register left, const Memory& right);
  void cmp_32(const Memory& left, std::uint32_t right);
  void sahf();

  // A site leads nowhere until it is pointed at something.
  JumpSite jmp();
  JumpSite jmp_if(Condition condition);
  JumpSite jmp_unless_rcx_is_zero();
  /// For `loop` and `jrcxz`, which have only a short form. `bytes` is the program's instruction.
  JumpSite jmp_like(std::span<const std::uint8_t> bytes);
  JumpSite call();
  void jmp(const Memory& pointer);
  void call(const Memory& pointer);
  void ret();

  void copy(std::span<const std::uint8_t> bytes);
  /// Returns false, and writes nothing, if the copy cannot reach `address`.
  bool copy_with_address(const RelativeInstruction& instruction, Address address);
  /// The copy's operand is `[base]`. The instruction's prefixes decide whether that is `base`
  /// itself or the register 8 above it.
  void copy_with_base(const RelativeInstruction& instruction, Register base);
  /// Returns the constant's address.
  Address constant(std::uint64_t value);

 private:
  using Opcode = std::initializer_list<std::uint8_t>;
  enum Width : bool { kDefault, kWide };

  template <class Value>
  void put(Value value);
  void put(Opcode bytes);
  void prefix(Width width, unsigned reg, unsigned index, unsigned base);
  void with_register(Width width, Opcode opcode, unsigned reg, Register operand);
  void with_memory(Width width, Opcode opcode, unsigned reg, const Memory& operand,
                   int immediate_bytes = 0);
  void address_without_base(unsigned reg, const Memory& operand, int immediate_bytes);
  bool is_near(Address address) const;
  void align_site(std::size_t bytes_before);
  JumpSite site(Opcode opcode);

  Address next_;
};

}  // namespace counters::translator
