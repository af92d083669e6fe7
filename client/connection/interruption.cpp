#include "client/connection/interruption.hpp"

#include <csignal>
#include <initializer_list>

namespace counters::client {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

void note_signal(int signal) {
  if (noted_signal != 0) raise_interruption();
  noted_signal = signal;
}

}  // namespace

void catch_interruptions() {
  struct sigaction noting {};
  noting.sa_handler = note_signal;
  noting.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction before {};
    sigaction(signal, &noting, &before);
    if (signal == SIGHUP && before.sa_handler == SIG_IGN)
      sigaction(signal, &before, nullptr);  // Keep ignoring SIGHUP under nohup.
  }
}

bool was_interrupted() { return noted_signal != 0; }

void forget_interruption() { noted_signal = 0; }

void leave_signals_to_main_thread() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
}

void raise_interruption() {
  if (noted_signal == 0) return;
  std::signal(noted_signal, SIG_DFL);
  std::raise(noted_signal);
}

}  // namespace counters::client
