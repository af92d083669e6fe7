// Delivers signals to the program's handlers as the kernel would, with the program's own addresses
// in their contexts.
#pragma once

#include <ucontext.h>

#include "translator/runtime/process.hpp"

namespace counters::translator {

/// For each Register, its index in a context's `gregs`.
inline constexpr int kFrameIndexes[kNoRegister] = {
    REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
    REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};

/// Sets the thread up to run the handler of the signal that it has caught.
void deliver_signal(Thread& thread);
/// Catches the SIGSEGV of a jump to `address`, unless another signal must be delivered first.
void raise_bad_jump(Thread& thread, Address address, bool is_mapped);

// The program's system calls. Each returns its result, which may be kNotMade.
long do_sigreturn(Thread& thread);
long do_sigaction(Thread& thread, const SystemCall& call);
long do_sigaltstack(Thread& thread, const SystemCall& call);

}  // namespace counters::translator
