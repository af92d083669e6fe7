// The program's system calls that start and end threads and processes, and replace the program.
#pragma once

#include "translator/runtime/process.hpp"

namespace counters::translator {

using ThreadMain = void (*)(Thread&);

/// For fork, vfork, clone and clone3. The child calls `run`, which must not return.
long do_clone(Thread& parent, const SystemCall& call, ThreadMain run);
/// For execve and execveat. If it cannot be followed, the new program runs untranslated.
long do_exec(Thread& thread, const SystemCall& call);
/// For exit and exit_group. Returns kNotMade if a signal must be delivered first.
long do_exit(Thread& thread, const SystemCall& call);

}  // namespace counters::translator
