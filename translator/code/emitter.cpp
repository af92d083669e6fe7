#include "translator/code/emitter.hpp"

#include <bit>
#include <cstring>

#include "translator/host/system.hpp"

namespace counters::translator {
namespace {

// The fields of the ModRM and SIB bytes.
enum Mode : std::uint8_t { kNoOffset, kOffset8, kOffset32, kDirect };
constexpr unsigned kSibFollows = 4, kRipRelative = 5, kNoIndex = 4, kNoBase = 5;

constexpr std::uint8_t fields(unsigned high, unsigned middle, unsigned low) {
  return static_cast<std::uint8_t>(high << 6 | (middle & 7) << 3 | (low & 7));
}

constexpr std::uint8_t plus(std::uint8_t opcode, unsigned low) {
  return static_cast<std::uint8_t>(opcode + low);
}

constexpr unsigned extension_bit(unsigned number) { return number >> 3 & 1; }

std::uint8_t index_byte(const Memory& operand, unsigned base) {
  return fields(std::countr_zero(operand.scale),
                operand.index == kNoRegister ? kNoIndex : unsigned{operand.index}, base);
}

constexpr std::uint8_t kLongJumpBytes = 5, kShortJumpBytes = 2;
constexpr std::size_t kLongestInstruction = 15;

}  // namespace

void JumpSite::point_to(Address target) const {
  // One store, which the processor makes at once since it stays within a cache line.
  const auto distance = static_cast<std::uint32_t>(target - (displacement_ + 4));
  asm volatile("movl %1, (%0)" : : "r"(displacement_), "r"(distance) : "memory");
}

template <class Value>
void Emitter::put(Value value) {
  std::memcpy(pointer_to<void>(next_), &value, sizeof value);
  next_ += sizeof value;
}

void Emitter::put(Opcode bytes) {
  for (const std::uint8_t byte : bytes) put(byte);
}

void Emitter::prefix(Width width, unsigned reg, unsigned index, unsigned base) {
  const unsigned bits = unsigned{width} << 3 | extension_bit(reg) << 2 | extension_bit(index) << 1 |
                        extension_bit(base);
  if (bits != 0) put(plus(0x40, bits));
}

void Emitter::with_register(Width width, Opcode opcode, unsigned reg, Register operand) {
  prefix(width, reg, 0, operand);
  put(opcode);
  put(fields(kDirect, reg, operand));
}

void Emitter::with_memory(Width width, Opcode opcode, unsigned reg, const Memory& operand,
                          int immediate_bytes) {
  if (operand.segment != Segment::kFlat)
    put<std::uint8_t>(operand.segment == Segment::kFs ? 0x64 : 0x65);
  prefix(width, reg, operand.index, operand.base);
  put(opcode);
  if (operand.base == kNoRegister) return address_without_base(reg, operand, immediate_bytes);
  const Mode mode =
      operand.offset == static_cast<std::int8_t>(operand.offset) ? kOffset8 : kOffset32;
  if (operand.index != kNoRegister || (operand.base & 7) == kSibFollows) {
    put({fields(mode, reg, kSibFollows), index_byte(operand, operand.base)});
  } else {
    put(fields(mode, reg, operand.base));
  }
  if (mode == kOffset8) put(static_cast<std::int8_t>(operand.offset));
  if (mode == kOffset32) put(static_cast<std::int32_t>(operand.offset));
}

void Emitter::address_without_base(unsigned reg, const Memory& operand, int immediate_bytes) {
  if (fits_32_bits(operand.offset)) {
    put({fields(kNoOffset, reg, kSibFollows), index_byte(operand, kNoBase)});
    put(static_cast<std::int32_t>(operand.offset));
  } else {
    put(fields(kNoOffset, reg, kRipRelative));
    put(static_cast<std::int32_t>(operand.offset - (next_ + 4 + immediate_bytes)));
  }
}

bool Emitter::is_near(Address address) const {
  return fits_32_bits(static_cast<std::int64_t>(address - next_)) &&
         fits_32_bits(static_cast<std::int64_t>(address - next_ - kLongestInstruction));
}

bool Emitter::reaches(Address address) const {
  return fits_32_bits(static_cast<std::int64_t>(address)) || is_near(address);
}

void Emitter::mov(Register to, Register from) { with_register(kWide, {0x8b}, to, from); }
void Emitter::mov(Register to, const Memory& from) { with_memory(kWide, {0x8b}, to, from); }
void Emitter::mov(const Memory& to, Register from) { with_memory(kWide, {0x89}, from, to); }

void Emitter::mov(Register to, std::uint64_t value) {
  const Width width = value > UINT32_MAX ? kWide : kDefault;
  prefix(width, 0, 0, to);
  put(plus(0xb8, to & 7));
  if (width == kWide) put(value);
  if (width == kDefault) put(static_cast<std::uint32_t>(value));
}

void Emitter::movzx_16(Register to, Register from) {
  with_register(kDefault, {0x0f, 0xb7}, to, from);
}
void Emitter::lea(Register to, const Memory& address) { with_memory(kWide, {0x8d}, to, address); }

void Emitter::push(std::int32_t value) {
  put({0x68});
  put(value);
}

void Emitter::push(const Memory& from) { with_memory(kDefault, {0xff}, 6, from); }

void Emitter::pop(Register to) {
  prefix(kDefault, 0, 0, to);
  put(plus(0x58, to & 7));
}

void Emitter::lahf() { put({0x9f}); }
void Emitter::sahf() { put({0x9e}); }
void Emitter::seto_al() { with_register(kDefault, {0x0f, 0x90}, 0, kRax); }
void Emitter::add(Register to, Register from) { with_register(kWide, {0x03}, to, from); }
void Emitter::sub(Register to, Register from) { with_register(kWide, {0x2b}, to, from); }
void Emitter::add_al(std::int8_t value) { put({0x04, static_cast<std::uint8_t>(value)}); }
void Emitter::inc(const Memory& counter) { with_memory(kWide, {0xff}, 0, counter); }

void Emitter::lock_inc(const Memory& counter) {
  put({0xf0});
  inc(counter);
}

void Emitter::cmp(Register left, const Memory& right) { with_memory(kWide, {0x3b}, left, right); }

void Emitter::cmp_32(const Memory& left, std::uint32_t right) {
  with_memory(kDefault, {0x81}, 7, left, sizeof right);
  put(right);
}

void Emitter::align_site(std::size_t bytes_before) {
  constexpr Address kLineBytes = 64;
  const Address room = kLineBytes - (next_ + bytes_before) % kLineBytes;
  if (room == 1) put({0x90});
  if (room == 2) put({0x66, 0x90});
  if (room == 3) put({0x0f, 0x1f, 0x00});
}

JumpSite Emitter::site(Opcode opcode) {
  align_site(opcode.size());
  put(opcode);
  put(std::int32_t{0});
  return JumpSite(next_ - 4);
}

JumpSite Emitter::jmp() { return site({0xe9}); }
JumpSite Emitter::call() { return site({0xe8}); }

JumpSite Emitter::jmp_if(Condition condition) {
  return site({0x0f, plus(0x80, static_cast<unsigned>(condition))});
}

JumpSite Emitter::jmp_unless_rcx_is_zero() {
  align_site(kShortJumpBytes + 1);
  put({0xe3, kLongJumpBytes});
  return jmp();
}

JumpSite Emitter::jmp_like(std::span<const std::uint8_t> bytes) {
  // If taken, it skips a short jump, which otherwise skips the long one.
  align_site(bytes.size() + kShortJumpBytes + 1);
  copy(bytes.first(bytes.size() - 1));
  put({kShortJumpBytes, 0xeb, kLongJumpBytes});
  return jmp();
}

void Emitter::jmp(const Memory& pointer) { with_memory(kDefault, {0xff}, 4, pointer); }
void Emitter::call(const Memory& pointer) { with_memory(kDefault, {0xff}, 2, pointer); }
void Emitter::ret() { put({0xc3}); }

void Emitter::copy(std::span<const std::uint8_t> bytes) {
  std::memcpy(pointer_to<void>(next_), bytes.data(), bytes.size());
  next_ += bytes.size();
}

bool Emitter::copy_with_address(const RelativeInstruction& instruction, Address address) {
  const auto [bytes, displacement_at] = instruction;
  if (is_near(address)) {
    const Address end = next_ + bytes.size();
    copy(bytes.first(displacement_at));
    put(static_cast<std::int32_t>(address - end));
  } else if (reaches(address) && bytes.size() < kLongestInstruction) {
    copy(bytes.first(displacement_at - 1));
    address_without_base(bytes[displacement_at - 1] >> 3, absolute(address), 0);
  } else {
    return false;
  }
  copy(bytes.subspan(displacement_at + 4));
  return true;
}

void Emitter::copy_with_base(const RelativeInstruction& instruction, Register base) {
  const auto [bytes, displacement_at] = instruction;
  copy(bytes.first(displacement_at - 1));
  put(fields(kOffset32, bytes[displacement_at - 1] >> 3, base));
  put(std::int32_t{0});
  copy(bytes.subspan(displacement_at + 4));
}

Address Emitter::constant(std::uint64_t value) {
  put(value);
  return next_ - sizeof value;
}

}  // namespace counters::translator
