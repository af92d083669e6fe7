// The program's system calls that change its mappings, and with them what its code may be.
#pragma once

#include "translator/runtime/process.hpp"

namespace counters::translator {

/// For mmap, munmap, mremap, mprotect, pkey_mprotect, madvise, shmat and shmdt. Returns the call's
/// result.
long do_memory_call(Thread& thread, SystemCall call);

}  // namespace counters::translator
