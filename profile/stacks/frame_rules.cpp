#include "profile/stacks/frame_rules.hpp"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

#include <span>

namespace counters::profile {
namespace {

std::optional<std::uint64_t> combine(std::uint8_t code, std::uint64_t left, std::uint64_t right) {
  switch (code) {
    case DW_OP_plus:
      return left + right;
    case DW_OP_minus:
      return left - right;
    case DW_OP_mul:
      return left * right;
    case DW_OP_and:
      return left & right;
    case DW_OP_shl:
      return left << (right % 64);
    case DW_OP_ge:
      return static_cast<std::int64_t>(left) >= static_cast<std::int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

/// The value that the operation pushes, if it is one that pops nothing.
std::optional<std::uint64_t> operand_of(const Expression::Operation& operation,
                                        const Registers& registers, std::uint64_t frame_address) {
  const auto from_register = [&](std::uint64_t number, std::uint64_t offset) {
    return number < registers.size() ? std::optional(registers[number] + offset) : std::nullopt;
  };
  const std::uint8_t code = operation.code;
  if (code == DW_OP_call_frame_cfa) return frame_address;
  if (code == DW_OP_bregx || code == DW_OP_regx)
    return from_register(operation.first, operation.second);
  if (code >= DW_OP_breg0 && code <= DW_OP_breg31)
    return from_register(code - DW_OP_breg0, operation.first);
  if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return code - DW_OP_lit0;
  if (code >= DW_OP_const1u && code <= DW_OP_consts) return operation.first;
  return std::nullopt;
}

Expression expression_of(std::span<const Dwarf_Op> operations) {
  Expression expression;
  for (const Dwarf_Op& each : operations) {
    if (each.atom == DW_OP_stack_value) continue;
    expression.operations.push_back(
        {each.atom, each.number, each.atom == DW_OP_bregx ? each.number2 : 0});
  }
  return expression;
}

std::optional<FrameRule> read_rule(Dwarf_CFI* table, std::uint64_t address) {
  Dwarf_Frame* frame = nullptr;
  if (table == nullptr || dwarf_cfi_addrframe(table, address, &frame) != 0) return std::nullopt;
  const std::unique_ptr<Dwarf_Frame, void (*)(void*)> owner(frame, free);
  FrameRule rule;
  rule.return_register = dwarf_frame_info(frame, nullptr, nullptr, &rule.is_signal);
  Dwarf_Op* operations = nullptr;
  std::size_t count = 0;
  if (rule.return_register >= kSampledOrder.size() ||
      dwarf_frame_cfa(frame, &operations, &count) != 0 || count == 0) {
    return std::nullopt;
  }
  rule.frame_address = expression_of({operations, count});
  for (std::size_t number = 0; number < kSampledOrder.size(); ++number) {
    Dwarf_Op room[3];
    if (number == kStackPointer ||
        dwarf_frame_register(frame, static_cast<int>(number), room, &operations, &count) != 0) {
      continue;
    }
    // Without operations the register is unchanged if they are null, and undefined otherwise.
    if (count == 0) {
      if (number == rule.return_register) rule.is_root = operations != nullptr;
      continue;
    }
    Expression& value = rule.saved.emplace_back(number, expression_of({operations, count})).second;
    const std::uint8_t last = operations[count - 1].atom;
    if (last != DW_OP_stack_value && last != DW_OP_regx) value.operations.push_back({DW_OP_deref});
  }
  return rule;
}

}  // namespace

std::optional<std::uint64_t> Expression::evaluate(const Registers& registers,
                                                  std::uint64_t frame_address,
                                                  const Snapshot& snapshot) const {
  std::array<std::uint64_t, 8> stack{};
  std::size_t depth = 0;
  for (const Operation& operation : operations) {
    std::optional<std::uint64_t> value = operand_of(operation, registers, frame_address);
    if (!value && depth > 0) {
      const std::uint64_t top = stack[--depth];
      if (operation.code == DW_OP_deref) {
        value = snapshot.word_at(top);
      } else if (operation.code == DW_OP_plus_uconst) {
        value = top + operation.first;
      } else if (depth > 0) {
        value = combine(operation.code, stack[--depth], top);
      }
    }
    if (!value || depth == stack.size()) return std::nullopt;
    stack[depth++] = *value;
  }
  return depth > 0 ? std::optional(stack[depth - 1]) : std::nullopt;
}

FrameRules::FrameRules(const ElfFile& file)
    : file_(file), eh_frame_(dwarf_getcfi_elf(file.elf()), dwarf_cfi_end) {}

// Opening it unpacks all debug information, so that waits until .eh_frame has a gap.
Dwarf_CFI* FrameRules::debug_frame() {
  if (debug_frame_) return *debug_frame_;
  Dwarf_Addr bias = 0;
  const bool has_one =
      !file_.section(".debug_frame").empty() || !file_.section(".zdebug_frame").empty();
  return debug_frame_.emplace(has_one ? dwfl_module_dwarf_cfi(file_.module(), &bias) : nullptr);
}

const FrameRule* FrameRules::at(std::uint64_t address) {
  constexpr std::size_t kMostKnown = 8192;
  if (known_.size() > kMostKnown) known_.clear();
  const auto [known, is_new] = known_.try_emplace(address);
  std::optional<FrameRule>& rule = known->second;
  if (is_new) rule = read_rule(eh_frame_.get(), address);
  if (is_new && !rule) rule = read_rule(debug_frame(), address);
  return rule ? &*rule : nullptr;
}

}  // namespace counters::profile
