#include "translator/runtime/dispatcher.hpp"

#include "translator/host/program_memory.hpp"
#include "translator/runtime/signal_frame.hpp"
#include "translator/runtime/system_calls.hpp"

namespace counters::translator {
namespace {

/// Gives the thread the program's own state at a direct branch's target.
Arrival arrive_directly(Thread& thread) {
  const Key key = thread.pc;
  thread.pc = address_of(key);
  if ((key & kCalled) != 0) thread.registers[kRsp] += sizeof(Address);
  if ((key & kWithinAllocator) != 0) --thread.tally->allocations;  // It resumes before the count.
  if ((key & kAlreadyCounted) != 0) thread.uncount(true);
  return {key & ~kAlreadyCounted};
}

void pop_flags(Thread& thread) {
  std::uint64_t flags = 0;
  if (!read_program(thread.registers[kRsp], flags) || (flags & kTrapFlag) != 0) {
    const std::lock_guard lock(thread.process.lock);
    return thread.process.give_up(Obstacle::kTraces);
  }
  thread.flags = flags;
  thread.registers[kRsp] += sizeof flags;
  ++thread.pc;
}

Arrival deal_with(Exit exit, Thread& thread) {
  switch (exit) {
    case Exit::kUnlinked:
      return arrive_directly(thread);
    case Exit::kCallMissed:
      thread.registers[kRsp] += sizeof(Address);
      return {thread.pc | kCalled, Branch::kCall};
    case Exit::kJumpMissed:
    case Exit::kReturnMissed:
      return {thread.pc, static_cast<Branch>(exit)};
    case Exit::kSystemCall:
      make_system_call(thread, run_thread);
      break;
    case Exit::kRequest:
      thread.registers[kRdx] = thread.tally->instructions();
      break;
    case Exit::kPopFlags:
      pop_flags(thread);
      break;
    case Exit::kStale: {
      const std::lock_guard lock(thread.process.lock);
      thread.process.cache.retire(thread.pc, thread.pc + 1);
      break;
    }
    case Exit::kSignal:
      break;
  }
  return {thread.pc};
}

Obstacle obstacle_for(Instruction::Problem problem) {
  if (problem == Instruction::Problem::kUnknown) return Obstacle::kUnknownInstruction;
  return problem == Instruction::Problem::kUsesGs ? Obstacle::kUsesGs
                                                  : Obstacle::kUnsupportedTransfer;
}

/// Sets the tally's `resume`, or raises the fault that the program would get there.
void find_destination(Thread& thread, Arrival arrival) {
  constexpr Address kLegacyCallPage = 0xffffffffff600000;
  Process& process = thread.process;
  const std::lock_guard lock(process.lock);
  if (page_start(thread.pc) == kLegacyCallPage) process.give_up(Obstacle::kUnsupportedTransfer);
  if (!process.has_given_up) {
    process.make_room();
    const auto [code, problem] = thread.pc == address_of(thread.pc)
                                     ? process.translations.find(arrival)
                                     : Translations::Found{0, Instruction::Problem::kCutOff};
    if (problem == Instruction::Problem::kCutOff) {
      const std::optional<CodeOrigin> origin = process.space.origin_of(thread.pc);
      const Address bad = origin ? page_end(thread.pc + 1) : thread.pc;
      return raise_bad_jump(thread, bad, process.space.find(bad).has_value());
    }
    thread.tally->resume = code;
    thread.is_in_cache.store(code != 0, std::memory_order_relaxed);
    if (code != 0) return;
    process.give_up(obstacle_for(problem));
  }
  thread.actions->hand_back();
  system_call(SYS_sigaltstack, &thread.programs_signal_stack, nullptr);
  thread.tally->resume = thread.pc;
}

}  // namespace

void run_thread(Thread& thread) {
  for (Arrival arrival{thread.pc};;) {
    if (thread.has_signal) {
      deliver_signal(thread);
      arrival = {thread.pc};
    }
    find_destination(thread, arrival);
    const Exit exit = enter_cache(&thread);
    thread.is_in_cache.store(false, std::memory_order_release);
    arrival = deal_with(exit, thread);
  }
}

}  // namespace counters::translator
