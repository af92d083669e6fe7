// Turns Ctrl-C and other termination signals into an orderly shutdown.
#pragma once

namespace counters::client {

/// After this call, the first SIGINT, SIGTERM or SIGHUP is only recorded. A second signal ends the
/// process.
void catch_interruptions();
bool was_interrupted();
/// For work that a signal ends in the usual way. Ends the process for no signal so far.
void forget_interruption();
/// Blocks all signals in the calling thread. Every other thread calls this, so that a signal wakes
/// the main thread, which waits for the service.
void leave_signals_to_main_thread();
/// Ends the process with the recorded signal, if there is one, so that a shell loop that runs
/// counterctl stops too.
void raise_interruption();

}  // namespace counters::client
