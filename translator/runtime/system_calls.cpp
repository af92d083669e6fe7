#include "translator/runtime/system_calls.hpp"

#include <asm/prctl.h>

#include <cerrno>

#include "translator/host/program_memory.hpp"
#include "translator/runtime/memory_calls.hpp"
#include "translator/runtime/own_executable.hpp"
#include "translator/runtime/signal_frame.hpp"

namespace counters::translator {
namespace {

long give_up_before_call(Thread& thread, Obstacle obstacle) {
  const std::lock_guard lock(thread.process.lock);
  thread.process.give_up(obstacle);
  return kNotMade;
}

long do_arch_prctl(Thread& thread, const SystemCall& call) {
  constexpr Address kEnableShadowStack = 0x5001;
  if (call.arguments[0] == ARCH_SET_GS) return give_up_before_call(thread, Obstacle::kUsesGs);
  if (call.arguments[0] == ARCH_GET_GS)
    return write_program(call.arguments[1], Address{0}) ? 0 : -EFAULT;
  // A shadow stack would refuse the translated returns.
  return call.arguments[0] == kEnableShadowStack ? -EOPNOTSUPP : system_call(call);
}

/// For a call that waits with another signal mask, which a handler that interrupts it starts from.
long wait_with_mask(Thread& thread, const SystemCall& call, Address mask) {
  const long result = call_unless_signalled(&thread, &call);
  if (result == -EINTR && thread.has_signal && mask != 0)
    read_program(mask, thread.caught.mask_in_force);
  return result;
}

long result_of(Thread& thread, const SystemCall& call, ThreadMain run) {
  switch (call.number) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_madvise:
    case SYS_shmat:
    case SYS_shmdt:
      return do_memory_call(thread, call);
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
      return do_clone(thread, call, run);
    case SYS_execve:
    case SYS_execveat:
      return do_exec(thread, call);
    case SYS_exit:
    case SYS_exit_group:
      return do_exit(thread, call);
    case SYS_rt_sigaction:
      return do_sigaction(thread, call);
    case SYS_sigaltstack:
      return do_sigaltstack(thread, call);
    case SYS_rt_sigreturn:
      return do_sigreturn(thread);
    case SYS_rt_sigsuspend:
      return wait_with_mask(thread, call, call.arguments[0]);
    case SYS_ppoll:
      return wait_with_mask(thread, call, call.arguments[3]);
    case SYS_epoll_pwait:
    case SYS_epoll_pwait2:
      return wait_with_mask(thread, call, call.arguments[4]);
    case SYS_pselect6: {
      Address mask = 0;
      if (call.arguments[5] != 0) read_program(call.arguments[5], mask);
      return wait_with_mask(thread, call, mask);
    }
    case SYS_open:
    case SYS_openat:
      return opens_own_memory(call) ? give_up_before_call(thread, Obstacle::kTraces)
                                    : call_unless_signalled(&thread, &call);
    case SYS_readlink:
      return do_readlink(thread, call, call.arguments);
    case SYS_readlinkat:
      return do_readlink(thread, call, std::span(call.arguments).subspan(1));
    case SYS_arch_prctl:
      return do_arch_prctl(thread, call);
    case SYS_ptrace:
      return give_up_before_call(thread, Obstacle::kTraces);
    case SYS_rseq:  // The kernel knows critical sections by their addresses. glibc does without.
      return -ENOSYS;
    default:
      return call_unless_signalled(&thread, &call);
  }
}

}  // namespace

void make_system_call(Thread& thread, ThreadMain run) {
  constexpr Address kInstructionBytes = 2;
  std::uint64_t* registers = thread.registers;
  SystemCall call{static_cast<int>(registers[kRax]),
                  {registers[kRdi], registers[kRsi], registers[kRdx], registers[kR10],
                   registers[kR8], registers[kR9]}};
  if (call.number != SYS_execve && call.number != SYS_execveat) redirect_paths(thread, call);
  const long result = result_of(thread, call, run);
  if (result == kNotMade) {
    thread.pc -= kInstructionBytes;
    thread.uncount(false);
  } else if (call.number != SYS_rt_sigreturn) {
    registers[kRax] = result;
    registers[kRcx] = thread.pc;
    registers[kR11] = thread.flags;
  }
}

}  // namespace counters::translator
