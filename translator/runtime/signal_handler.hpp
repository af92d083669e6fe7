// Catches the program's signals, and brings the thread out of the cache with the program's own
// registers and an exact count. signal_frame.hpp then delivers the signal.
//
// A fault is undone, back to the start of its instruction. For any other signal the thread is
// single-stepped to the start of the next instruction, which is never far.
#pragma once

#include <csignal>

namespace counters::translator {

/// Runs on the translator's signal stack with all signals blocked. It takes no lock.
void catch_signal(int signal, siginfo_t* info, void* context);

}  // namespace counters::translator
