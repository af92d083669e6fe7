#include "translator/runtime/signal_handler.hpp"

#include "translator/host/program_memory.hpp"
#include "translator/runtime/signal_frame.hpp"

namespace counters::translator {
namespace {

/// The kernel's mask is the first word of the C library's.
SignalMask& mask_in(ucontext_t& interrupted) {
  return *reinterpret_cast<SignalMask*>(&interrupted.uc_sigmask);
}

/// Whether the instruction at the context's pc caused it, and has not been executed.
bool is_fault(const siginfo_t& info) {
  return (mask_of(info.si_signo) & kOwnSignals) != 0 && info.si_signo != SIGTRAP &&
         info.si_code > 0 && !(info.si_signo == SIGBUS && info.si_code == BUS_MCEERR_AO);
}

void remember(Thread& thread, const siginfo_t& info, ucontext_t& interrupted) {
  const greg_t* registers = interrupted.uc_mcontext.gregs;
  if (!thread.has_signal) {
    thread.caught = {info,
                     mask_in(interrupted),
                     mask_in(interrupted),
                     is_fault(info),
                     to_word(registers[REG_ERR]),
                     to_word(registers[REG_TRAPNO]),
                     to_word(registers[REG_CR2])};
    thread.has_signal = true;
    mask_in(interrupted) = ~kOwnSignals;
  } else if (!is_fault(info) && info.si_signo != SIGTRAP) {
    // It must wait. A fault need not be kept, since its instruction will fault again.
    mask_in(interrupted) |= mask_of(info.si_signo);
    raise_again(info);
  } else if (info.si_signo == SIGTRAP) {
    thread.process.counts.ledger().report(Obstacle::kTraces);
  }
}

const Mark* find_mark(const Trace* trace, Address code) {
  if (trace == nullptr) return nullptr;
  const auto after =
      std::ranges::upper_bound(trace->marks, code - trace->code, {}, &Mark::code_offset);
  return after == trace->marks.begin() ? nullptr : &*std::prev(after);
}

void undo_partial_work(const Mark& mark, const Tally& tally, greg_t* registers) {
  if (mark.has_pushed) registers[REG_RSP] += sizeof(Address);
  if (mark.scratch != kNoRegister)
    registers[kFrameIndexes[mark.scratch]] = static_cast<greg_t>(tally.saved_scratch);
  if (!mark.has_saved_r11_and_rcx) return;
  registers[REG_R11] = static_cast<greg_t>(tally.saved_r11);
  registers[REG_RCX] = static_cast<greg_t>(tally.saved_rcx);
}

void correct_by_address(const Trace& trace, const Mark& mark, const Counts& counts) {
  // Those from the mark onward were counted too early, or those before it were not counted.
  const int step = mark.counted_ahead > 0 ? 1 : -1;
  const Mark* each = &mark;
  const auto advance = [&] {
    for (const auto offset = each->program_offset; each->program_offset == offset;) each += step;
  };
  for (int done = 0; done < mark.counted_ahead * step; ++done) {
    if (done > 0 || step < 0) advance();
    counts.correct(trace.module, trace.begin + each->program_offset - trace.bias, -step);
  }
}

void leave_at(const Trace& trace, const Mark& mark, Thread& thread, greg_t* registers) {
  Tally& tally = *thread.tally;
  tally.more_instructions -= mark.counted_ahead;
  if (mark.has_counted_branch) --tally.more_branches;
  if (thread.process.counts.are_by_address())
    correct_by_address(trace, mark, thread.process.counts);
  tally.saved_r11 = std::exchange(registers[REG_R11], trace.begin + mark.program_offset);
  tally.saved_rcx = std::exchange(registers[REG_RCX], static_cast<greg_t>(Exit::kSignal));
  registers[REG_RIP] = static_cast<greg_t>(to_word(&leave_cache));
}

}  // namespace

void catch_signal(int signal, siginfo_t* info, void* context) {
  // The program may have switched alignment checks on. This clears the flags below the red zone.
  asm volatile("lea -128(%%rsp), %%rsp; push $0; popfq; lea 128(%%rsp), %%rsp"
               :
               :
               : "cc", "memory");
  auto& interrupted = *static_cast<ucontext_t*>(context);
  greg_t* registers = interrupted.uc_mcontext.gregs;
  const Address pc = registers[REG_RIP];
  if (is_fault(*info) && pc == to_word(guarded_copy_instruction)) {
    registers[REG_RIP] = static_cast<greg_t>(to_word(guarded_copy_failure));
    return;
  }
  Thread& thread = current_thread();
  Ledger& ledger = thread.process.counts.ledger();
  const bool is_in_cache = thread.process.cache.contains(pc);
  const Trace* trace = is_in_cache ? thread.process.cache.trace_at(pc) : nullptr;
  const Mark* mark = find_mark(trace, pc);
  if (is_fault(*info) && mark == nullptr) {
    ledger.report(Obstacle::kInternalFault);
    return take_default_action(*info);
  }
  const bool is_step = signal == SIGTRAP && info->si_code == TRAP_TRACE;
  if (is_step && !thread.is_stepping) ledger.report(Obstacle::kTraces);
  if (!is_step || !thread.is_stepping) remember(thread, *info, interrupted);

  const bool can_leave = is_fault(*info) || (mark != nullptr && mark->is_clean &&
                                             pc == trace->code + mark->code_offset);
  thread.is_stepping = is_in_cache && !can_leave;
  registers[REG_EFL] = (registers[REG_EFL] & ~kTrapFlag) | (thread.is_stepping ? kTrapFlag : 0);
  if (can_leave) {
    undo_partial_work(*mark, *thread.tally, registers);
    leave_at(*trace, *mark, thread, registers);
  } else {
    registers[REG_RIP] = static_cast<greg_t>(continuation_after_signal(pc));
  }
}

}  // namespace counters::translator
