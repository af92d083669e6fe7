// Turns Ctrl-C and its kin into an orderly end.
#pragma once

namespace counters::client {

/// From now on, the first SIGINT, SIGTERM or SIGHUP is only noted. The second ends the process.
void catch_interruptions();
bool was_interrupted();
/// For any other thread: signals are to wake the one that waits for the service.
void leave_signals_to_main_thread();
/// Ends the process by the signal that was noted, if any, so that a shell's loop stops too.
void raise_interruption();

}  // namespace counters::client
