// A thread's main loop: run translated code until it leaves the cache, deal with the reason, and
// find where to go on.
#pragma once

#include "translator/runtime/process.hpp"

namespace counters::translator {

/// Runs the program from the thread's context. The thread must be current.
[[noreturn]] void run_thread(Thread& thread);

}  // namespace counters::translator
