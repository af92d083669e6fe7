#include "translator/code/trace_reader.hpp"

#include "translator/host/program_memory.hpp"

namespace counters::translator {

bool goes_on(const Instruction& instruction) {
  const Flow flow = instruction.flow();
  return flow != Flow::kJump && flow != Flow::kIndirectJump && flow != Flow::kReturn &&
         flow != Flow::kSystemCall && flow != Flow::kRequest && flow != Flow::kPopFlags &&
         flow != Flow::kTrap;
}

bool TraceReader::is_entry(Address address) const { return cache_.translation_of(address) != 0; }

Instruction::Problem TraceReader::read(Address start, const CodeOrigin& origin) {
  const Address last_start = page_end(start + 1);
  std::size_t bytes =
      std::min({sizeof code_, origin.end - start, last_start + kLongestInstruction - start});
  // The next page of a mapped file may lie past the file's end.
  if (!copy_guarded(to_word(code_), start, bytes)) {
    bytes = std::min(bytes, last_start - start);
    if (!copy_guarded(to_word(code_), start, bytes)) bytes = 0;
  }
  const Address next_allocator = allocators_.next_entry_after(start);
  count_ = 0;
  starts_block_[0] = true;
  for (Address next = start;
       count_ < kMostInstructions && next < last_start && next != next_allocator;) {
    if (count_ > 0 && starts_block_[count_] && is_entry(next)) break;
    Instruction& instruction = instructions_[count_];
    const auto problem = instruction.decode(next, std::span(code_, bytes).subspan(next - start));
    if (problem != Instruction::Problem::kNone && count_ == 0) return problem;
    // It may be data after a call that never returns. If not, it starts a trace of its own.
    if (problem != Instruction::Problem::kNone) break;
    next = instruction.end();
    // A store may change the next instruction, which must then be checked again.
    starts_block_[++count_] =
        instruction.is_branch() || (origin.is_volatile && instruction.writes_memory());
    if (!goes_on(instruction)) break;
  }
  split_at_targets();
  make_blocks();
  return Instruction::Problem::kNone;
}

void TraceReader::split_at_targets() {
  for (std::size_t index = 0; index < count_; ++index) {
    const Instruction& branch = instructions_[index];
    if (branch.flow() != Flow::kConditional && branch.flow() != Flow::kJump) continue;
    const std::span all(instructions_, count_);
    const auto target = std::ranges::lower_bound(all, branch.target(), {}, &Instruction::address);
    if (target == all.end() || target->address() != branch.target()) continue;
    const auto position = static_cast<std::size_t>(target - all.begin());
    if (!std::exchange(starts_block_[position], true) && is_entry(branch.target()))
      count_ = position;
  }
}

void TraceReader::make_blocks() {
  blocks_.clear();
  for (std::size_t first = 0, end = 1; end <= count_; ++end) {
    if (end < count_ && !starts_block_[end] && end - first < kLongestBlock) continue;
    blocks_.emplace_back(instructions_ + first, end - first);
    first = end;
  }
}

}  // namespace counters::translator
