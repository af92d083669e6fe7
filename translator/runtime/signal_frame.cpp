#include "translator/runtime/signal_frame.hpp"

#include <cpuid.h>

#include <cerrno>

#include "translator/host/program_memory.hpp"

namespace counters::translator {
namespace {

constexpr int kAutoDisarm = INT32_MIN;  // SS_AUTODISARM, which glibc does not export.
constexpr std::uint64_t kDirectionFlag = 0x400;
/// The arithmetic flags and the direction: those that a handler may change.
constexpr std::uint64_t kProgramsFlags = 0x8d5 | kDirectionFlag;

/// The kernel's ucontext, whose mask is shorter than the C library's.
struct SignalContext {
  std::uint64_t flags;
  Address link;
  stack_t stack;
  mcontext_t machine;
  SignalMask mask;
};

struct SignalFrame {
  Address return_address;
  SignalContext context;
  siginfo_t info;
};

std::uint32_t vector_bytes() {
  // Asked only when needed, since cpuid is slow in a virtual machine.
  static std::atomic<std::uint32_t> known = 0;
  if (known == 0) {
    constexpr unsigned kExtendedStateLeaf = 0xd;
    unsigned components = 0, bytes = 0, most_bytes = 0, more_components = 0;
    __cpuid_count(kExtendedStateLeaf, 0, components, bytes, most_bytes, more_components);
    known = std::min<std::uint32_t>(bytes, sizeof(VectorState));
  }
  return known;
}

std::uint64_t enabled_components() {
  std::uint32_t low = 0;
  asm("xgetbv" : "=a"(low) : "c"(0) : "edx");
  return low & VectorState::kComponents;
}

/// Below `top`, with the words by which the kernel and unwinders know an extended state. Returns
/// its address, or 0.
Address write_vectors(VectorState& vectors, Address top) {
  constexpr std::uint32_t kStartMagic = 0x46505853, kEndMagic = 0x46505845;
  constexpr std::uint64_t kX87AndSse = 3;
  const std::uint32_t bytes = vector_bytes(), with_end = bytes + sizeof kEndMagic;
  const std::uint32_t description[] = {kStartMagic, with_end,
                                       static_cast<std::uint32_t>(enabled_components()), 0, bytes};
  std::ranges::copy(description, vectors.for_software);
  vectors.present |= kX87AndSse;
  const Address start = (top - with_end) & ~(alignof(VectorState) - 1);
  return copy_guarded(start, to_word(&vectors), bytes) && write_program(start + bytes, kEndMagic)
             ? start
             : 0;
}

bool read_vectors(Address from, VectorState& vectors) {
  vectors = {};
  if (from != 0 && !copy_guarded(to_word(&vectors), from, vector_bytes())) return false;
  // xrstor would fault on anything else.
  vectors.present &= enabled_components();
  vectors.mxcsr &= UINT16_MAX;
  std::ranges::fill(vectors.must_be_zero, 0);
  return true;
}

bool is_on_signal_stack(const Thread& thread) {
  const stack_t& stack = thread.programs_signal_stack;
  return (stack.ss_flags & kAutoDisarm) == 0 &&
         thread.registers[kRsp] - to_word(stack.ss_sp) - 1 < stack.ss_size;
}

long set_signal_stack(Thread& thread, const stack_t& stack) {
  constexpr std::size_t kLeastBytes = 2048;
  const int mode = stack.ss_flags & ~kAutoDisarm;
  if (is_on_signal_stack(thread)) return -EPERM;
  if (mode != 0 && mode != SS_DISABLE && mode != SS_ONSTACK) return -EINVAL;
  if (mode != SS_DISABLE && stack.ss_size < kLeastBytes) return -ENOMEM;
  thread.programs_signal_stack =
      mode == SS_DISABLE ? stack_t{.ss_flags = SS_DISABLE}
                         : stack_t{stack.ss_sp, stack.ss_flags & kAutoDisarm, stack.ss_size};
  return 0;
}

SignalContext context_of(const Thread& thread, Address vectors) {
  constexpr std::uint64_t kHasExtendedStateAndSs = 7;
  constexpr greg_t kUserSegments = 0x2b'0000'0000'0033;
  const CaughtSignal& caught = thread.caught;
  SignalContext context{.flags = kHasExtendedStateAndSs,
                        .stack = thread.programs_signal_stack,
                        .mask = caught.mask_to_restore};
  const auto set = [&](int index, std::uint64_t value) {
    context.machine.gregs[index] = static_cast<greg_t>(value);
  };
  for (int each = 0; each < kNoRegister; ++each) set(kFrameIndexes[each], thread.registers[each]);
  set(REG_RIP, thread.pc);
  set(REG_EFL, thread.flags);
  set(REG_CSGSFS, kUserSegments);
  set(REG_ERR, caught.error_code);
  set(REG_TRAPNO, caught.trap_number);
  set(REG_OLDMASK, caught.mask_to_restore);
  set(REG_CR2, caught.fault_address);
  context.machine.fpregs = pointer_to<_libc_fpstate>(vectors);
  return context;
}

bool enter_handler(Thread& thread, const SignalAction& action) {
  constexpr Address kRedZone = 128, kAlignment = 16;
  const stack_t& stack = thread.programs_signal_stack;
  const bool changes_stack =
      (action.flags & SA_ONSTACK) != 0 && stack.ss_size != 0 && !is_on_signal_stack(thread);
  const Address top =
      changes_stack ? to_word(stack.ss_sp) + stack.ss_size : thread.registers[kRsp] - kRedZone;
  const Address vectors = write_vectors(thread.vectors, top);
  SignalFrame frame{action.restorer, context_of(thread, vectors), thread.caught.info};
  const int signal = frame.info.si_signo;
  if (thread.caught.is_fault && (signal == SIGILL || signal == SIGFPE))
    frame.info.si_addr = pointer_to<void>(thread.pc);
  const Address start = ((vectors - sizeof frame) & ~(kAlignment - 1)) - sizeof(Address);
  if (vectors == 0 || !write_program(start, frame)) return false;
  if ((stack.ss_flags & kAutoDisarm) != 0) thread.programs_signal_stack = {.ss_flags = SS_DISABLE};
  thread.pc = action.handler;
  thread.registers[kRsp] = start;
  thread.registers[kRdi] = signal;
  thread.registers[kRsi] = start + offsetof(SignalFrame, info);
  thread.registers[kRdx] = start + offsetof(SignalFrame, context);
  thread.registers[kRax] = 0;
  thread.flags &= ~kDirectionFlag;
  thread.vectors = {};
  return true;
}

void die_of_bad_frame() { take_default_action({.si_signo = SIGSEGV, .si_code = SI_KERNEL}); }

}  // namespace

void deliver_signal(Thread& thread) {
  const CaughtSignal& caught = thread.caught;
  const int signal = caught.info.si_signo;
  SignalAction action;
  {
    const std::lock_guard lock(thread.process.lock);
    action = (*thread.actions)[signal];
    if (action.is_caught() && (action.flags & SA_RESETHAND) != 0)
      thread.actions->set(signal,
                          {SignalAction::kDefault, action.flags, action.restorer, action.mask});
  }
  SignalMask mask = caught.mask_to_restore;
  const bool is_blocked_fault = caught.is_fault && (mask & mask_of(signal)) != 0;
  if (action.is_caught() && !is_blocked_fault) {
    if (!enter_handler(thread, action)) die_of_bad_frame();
    mask = caught.mask_in_force | action.mask |
           ((action.flags & SA_NODEFER) != 0 ? 0 : mask_of(signal));
  } else if (caught.is_fault || action.handler == SignalAction::kDefault) {
    take_default_action(caught.info);
  }
  thread.has_signal = false;
  set_signal_mask(mask);
}

void raise_bad_jump(Thread& thread, Address address, bool is_mapped) {
  constexpr std::uint64_t kFetchInUserMode = 0x14, kPageFault = 14;
  const SignalMask mask = set_signal_mask(~kOwnSignals);
  if (thread.has_signal) return;
  siginfo_t info{.si_signo = SIGSEGV, .si_code = is_mapped ? SEGV_ACCERR : SEGV_MAPERR};
  info.si_addr = pointer_to<void>(address);
  thread.caught = {info, mask, mask, true, kFetchInUserMode, kPageFault, address};
  thread.has_signal = true;
}

long do_sigreturn(Thread& thread) {
  SignalContext context{};
  if (!read_program(thread.registers[kRsp], context)) die_of_bad_frame();
  if ((context.machine.gregs[REG_EFL] & kTrapFlag) != 0) {
    const std::lock_guard lock(thread.process.lock);
    thread.process.give_up(Obstacle::kTraces);
    return kNotMade;
  }
  const SystemCall restore_mask{SYS_rt_sigprocmask,
                                {SIG_SETMASK, to_word(&context.mask), 0, sizeof context.mask}};
  if (call_unless_signalled(&thread, &restore_mask) == kNotMade) return kNotMade;
  if (!read_vectors(to_word(context.machine.fpregs), thread.vectors)) die_of_bad_frame();
  const greg_t* saved = context.machine.gregs;
  for (int each = 0; each < kNoRegister; ++each)
    thread.registers[each] = saved[kFrameIndexes[each]];
  thread.pc = saved[REG_RIP];
  thread.flags = (thread.flags & ~kProgramsFlags) | (saved[REG_EFL] & kProgramsFlags);
  set_signal_stack(thread, context.stack);
  return 0;
}

long do_sigaction(Thread& thread, const SystemCall& call) {
  const Address wanted = call.arguments[1], old = call.arguments[2];
  const auto signal = static_cast<int>(call.arguments[0]);
  SignalAction action;
  if (call.arguments[3] != sizeof(SignalMask) || !SignalActions::is_signal(signal)) return -EINVAL;
  if (wanted != 0 && !read_program(wanted, action)) return -EFAULT;
  const std::lock_guard lock(thread.process.lock);
  const SignalAction before = (*thread.actions)[signal];
  if (const long result = wanted != 0 ? thread.actions->set(signal, action) : 0; result != 0)
    return result;
  return old == 0 || write_program(old, before) ? 0 : -EFAULT;
}

long do_sigaltstack(Thread& thread, const SystemCall& call) {
  const Address wanted = call.arguments[0], old = call.arguments[1];
  stack_t stack{}, before = thread.programs_signal_stack;
  if (is_on_signal_stack(thread)) before.ss_flags |= SS_ONSTACK;
  if (wanted != 0 && !read_program(wanted, stack)) return -EFAULT;
  if (const long result = wanted != 0 ? set_signal_stack(thread, stack) : 0; result != 0)
    return result;
  return old == 0 || write_program(old, before) ? 0 : -EFAULT;
}

}  // namespace counters::translator
