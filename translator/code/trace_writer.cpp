#include "translator/code/trace_writer.hpp"

namespace counters::translator {
namespace {

constexpr Memory kAboveReturnAddress{.base = kRsp, .offset = sizeof(Address)};

Flags flags_at_start(Block block) {
  for (const Instruction& instruction : block) {
    if (instruction.reads_flags()) break;
    if (instruction.flags_set() == FlagsSet::kAll) return Flags::kFree;
  }
  return Flags::kInUse;
}

bool sets_all_flags(const Instruction& instruction) {
  return instruction.flags_set() == FlagsSet::kAll;
}

}  // namespace

void TraceWriter::begin(const CodeOrigin& origin, Arrival arrival) {
  origin_ = origin;
  start_ = address_of(arrival.key);
  code_start_ = code_.here();
  marks_.clear();
  unprobed_ = (arrival.key & kCalled) != 0 ? Growth::kReturnAddress : Growth::kNone;
  cache_.begin_trace(start_, origin);
  if (arrival.indirect) cache_.write_check(*arrival.indirect, start_);
  if ((arrival.key & kCalled) == 0) return;
  cache_.define(arrival.key);
  code_.lea(kRsp, kAboveReturnAddress);
}

void TraceWriter::write_entrance(Arrival arrival) {
  begin({}, arrival);
  if (unprobed_ != Growth::kNone) write_stack_probe(cache_, {}, Flags::kInUse);
  cache_.link(code_.jmp(), arrival.key & ~kCalled);
  cache_.end_trace(start_, {});
}

void TraceWriter::write(std::span<const Block> blocks, const CodeOrigin& origin, Arrival arrival) {
  begin(origin, arrival);
  last_ = &blocks.back().back();
  const bool is_allocator = allocators_.is_entry(start_);
  for (const Block block : blocks) {
    const Address address = block.front().address();
    cache_.define(address);
    if (address == start_ && is_allocator) {
      write_increment(code_, in_tally(offsetof(Tally, allocations)), kNoRegister);
      cache_.define(address | kWithinAllocator);
    }
    write_block(block);
  }
  // To resume there after a signal would count the allocation again.
  if (is_allocator) marks_.front().is_clean = false;
  if (goes_on(*last_)) cache_.link(code_.jmp(), last_->end());
  cache_.end_trace(last_->end(), marks_);
}

TraceWriter::CountingPlace TraceWriter::choose_counting_place(Block block) const {
  for (std::size_t index = 0; index < block.size(); ++index) {
    if (block[index].flags_set() != FlagsSet::kNotAll) return {index, Flags::kFree};
  }
  const Flow last = block.back().flow();
  if ((last == Flow::kReturn || last == Flow::kIndirectJump) && !counts_.are_by_address())
    return {block.size()};
  for (std::size_t index = 0; index < block.size(); ++index) {
    const Register spare = block[index].overwritten_register();
    if (spare != kNoRegister) return {index, Flags::kInUse, spare};
  }
  return {0};
}

void TraceWriter::write_count(Block block, CountingPlace place) {
  const Memory counter = counter_for(block, next_counter_set_++);
  if (place.flags == Flags::kFree)
    code_.inc(counter);
  else
    write_increment(code_, counter, place.spare);
  if (!counts_.are_by_address()) return;
  BlockRecord& record = counts_.add_record(origin_.module, block.front().address() - origin_.bias);
  std::ranges::transform(block, record.lengths,
                         [](const Instruction& each) { return each.bytes().size(); });
  write_shared_increment(code_, absolute(to_word(&record.executions)), place.flags);
}

// A probe needs the flags, so it waits for an instruction that sets them anyway. It can wait past a
// call, since the callee probes too, but not past a way out of the trace.
void TraceWriter::follow_stack(Block rest) {
  const Instruction& next = rest.front();
  const StackGrowth growth = next.stack_growth();
  const bool is_known = growth.bytes != 0 || growth.by_register != kNoRegister;
  if (is_known) unprobed_ = Growth::kFrame;
  const bool can_wait = is_known && std::ranges::any_of(rest.subspan(1), sets_all_flags);
  const bool is_last_chance =
      next.flow() == Flow::kConditional || next.flow() == Flow::kConditionalOnRcx ||
      (&next == last_ && unprobed_ == Growth::kFrame && next.flow() != Flow::kReturn);
  if (unprobed_ != Growth::kNone && (sets_all_flags(next) ? !can_wait : is_last_chance)) {
    write_stack_probe(cache_, growth, sets_all_flags(next) ? Flags::kFree : Flags::kInUse);
    unprobed_ = Growth::kNone;
  }
  if (growth.is_possible && !is_known) unprobed_ = Growth::kFrame;
}

void TraceWriter::write_block(Block block) {
  if (origin_.is_volatile) write_staleness_check(cache_, block, flags_at_start(block));
  const CountingPlace place = choose_counting_place(block);
  late_counter_.reset();
  if (place.index == block.size()) late_counter_ = counter_for(block, next_counter_set_++);
  for (std::size_t index = 0; index < block.size(); ++index) {
    if (index == place.index) write_count(block, place);
    const Address before_probe = code_.here();
    follow_stack(block.subspan(index));
    // A probe may use a register or flags that the instruction is about to overwrite.
    const bool has_lost_a_value =
        (index == place.index && (place.flags == Flags::kFree || place.spare != kNoRegister)) ||
        (code_.here() != before_probe && sets_all_flags(block[index]));
    const bool is_counted = index >= place.index;
    marks_.push_back(
        {.code_offset = static_cast<std::uint16_t>(code_.here() - code_start_),
         .program_offset = static_cast<std::uint16_t>(block[index].address() - start_),
         .counted_ahead = static_cast<std::int8_t>((is_counted ? block.size() : 0) - index),
         .has_counted_branch = is_counted && block.back().is_branch(),
         .is_clean = !has_lost_a_value});
    write_instruction(block[index]);
  }
}

Mark& TraceWriter::mark_again() {
  Mark& mark = marks_.emplace_back(Mark(marks_.back()));
  mark.code_offset = static_cast<std::uint16_t>(code_.here() - code_start_);
  mark.is_clean = false;
  return mark;
}

Key TraceWriter::key_for(const Instruction& branch) const {
  const Address target = address_of(branch.target());
  return allocators_.is_inner_call(branch.address(), target) ? target | kWithinAllocator : target;
}

void TraceWriter::write_instruction(const Instruction& instruction) {
  switch (instruction.flow()) {
    case Flow::kOnward:
      return instruction.is_rip_relative() ? write_relative(instruction)
                                           : code_.copy(instruction.bytes());
    case Flow::kTrap:
      // The handler must see the state just after it, so no other instruction may follow.
      code_.copy(instruction.bytes());
      return write_exit(Exit::kSignal, instruction.end());
    case Flow::kSystemCall:
      return write_exit(Exit::kSystemCall, instruction.end());
    case Flow::kRequest:
      return write_exit(Exit::kRequest, instruction.end());
    case Flow::kPopFlags:
      return write_exit(Exit::kPopFlags, instruction.end() - 1);  // Without any prefix.
    case Flow::kConditional:
      return cache_.link(code_.jmp_if(instruction.condition()), key_for(instruction));
    case Flow::kConditionalOnRcx:
      return cache_.link(code_.jmp_like(instruction.bytes()), key_for(instruction));
    case Flow::kJump:
      return cache_.link(code_.jmp(), key_for(instruction));
    case Flow::kCall:
    case Flow::kIndirectCall:
      return write_call(instruction);
    case Flow::kIndirectJump:
    case Flow::kReturn:
      return write_indirect_jump(instruction);
  }
}

void TraceWriter::write_relative(const Instruction& instruction) {
  const RelativeInstruction relative{instruction.bytes(), instruction.displacement_at()};
  if (code_.copy_with_address(relative, instruction.relative_address())) return;
  const Register base = instruction.spare_base();
  code_.mov(kSavedScratch, base);
  code_.mov(base, instruction.relative_address());
  mark_again().scratch = base;
  code_.copy_with_base(relative, base);
  code_.mov(base, kSavedScratch);
}

void TraceWriter::write_exit(Exit exit, Address address) {
  code_.mov(kSavedR11, kR11);
  code_.mov(kR11, address);
  code_.jmp().point_to(cache_.exit_for(exit));
}

/// Into r11. It also frees rcx.
void TraceWriter::load_target(const Instruction& branch) {
  code_.mov(kSavedR11, kR11);
  code_.mov(kSavedRcx, kRcx);
  mark_again().has_saved_r11_and_rcx = true;
  if (branch.flow() == Flow::kReturn) {
    code_.pop(kR11);
    if (branch.popped_bytes() != 0)
      code_.lea(kRsp, {.base = kRsp, .offset = branch.popped_bytes()});
    return;
  }
  const auto pointer = branch.pointer();
  const Memory* memory = std::get_if<Memory>(&pointer);
  if (memory == nullptr) {
    code_.mov(kR11, *std::get_if<Register>(&pointer));
  } else if (memory->is_absolute() && !code_.reaches(memory->offset)) {
    code_.mov(kR11, static_cast<std::uint64_t>(memory->offset));
    code_.mov(kR11, Memory{.base = kR11});
  } else {
    code_.mov(kR11, *memory);
  }
}

void TraceWriter::write_indirect_jump(const Instruction& jump) {
  load_target(jump);
  if (late_counter_) write_increment(code_, *late_counter_, kRcx);
  code_.movzx_16(kRcx, kR11);
  if (jump.flow() != Flow::kReturn) return code_.jmp(cache_.table_entry(Branch::kJump));
  // The table usually has the check that follows the call, which is what the processor predicts.
  code_.push(cache_.table_entry(Branch::kReturn));
  code_.ret();
}

// The program's own return address goes on the stack, for exceptions and garbage collectors to see.
void TraceWriter::write_call(const Instruction& call) {
  // Returns are predicted only if there is one translation of each call, so share it.
  if (!counts_.are_by_address() && !origin_.is_volatile) {
    const Key shared = call.address() | kAlreadyCounted;
    if (cache_.translation_of(shared) != 0) return cache_.link(code_.jmp(), shared);
    cache_.define(shared);
  }
  const bool is_direct = call.flow() == Flow::kCall;
  if (!is_direct) load_target(call);
  if (fits_32_bits(static_cast<std::int64_t>(call.end())))
    code_.push(static_cast<std::int32_t>(call.end()));
  else
    code_.push(absolute(cache_.constants.constant(call.end())));
  mark_again().has_pushed = true;
  if (is_direct) {
    cache_.link(code_.call(), key_for(call) | kCalled);
  } else {
    code_.movzx_16(kRcx, kR11);
    code_.call(cache_.table_entry(Branch::kCall));
  }
  cache_.write_check(Branch::kReturn, call.end());
}

}  // namespace counters::translator
