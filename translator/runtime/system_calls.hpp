// Makes the program's system calls. Most go to the kernel as they are; the rest would show the
// translator to the program, or the program to the translator.
#pragma once

#include "translator/runtime/children.hpp"

namespace counters::translator {

/// The thread's pc is just after its syscall instruction. If the call must be made later, after a
/// signal or without the translator, the pc is set back. A new thread calls `run`.
void make_system_call(Thread& thread, ThreadMain run);

}  // namespace counters::translator
