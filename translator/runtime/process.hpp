// The translator's state for one address space, and for each thread in it.
#pragma once

#include <memory>
#include <mutex>

#include "translator/code/translations.hpp"
#include "translator/host/lock.hpp"
#include "translator/program/handover.hpp"
#include "translator/runtime/context.hpp"
#include "translator/runtime/signal_actions.hpp"

namespace counters::translator {

struct Process;

/// A signal that the translator has caught. All others are blocked until it is delivered.
struct CaughtSignal {
  siginfo_t info;
  SignalMask mask_to_restore;
  SignalMask mask_in_force;  ///< Another one only during a call such as sigsuspend.
  bool is_fault;
  std::uint64_t error_code = 0, trap_number = 0, fault_address = 0;
};

/// What is set anew for each thread.
struct ThreadState {
  Tally* tally = nullptr;
  std::shared_ptr<SignalActions> actions;  ///< Copy and release it under the lock.
  stack_t programs_signal_stack{.ss_flags = SS_DISABLE};
  CaughtSignal caught{};
  bool is_stepping = false;

  // How it was created.
  std::uint64_t clone_flags = 0;
  bool has_new_stack = false;
  SignalMask starting_mask = 0;
};

/// Never freed, but used again once its thread has ended.
struct Thread : Context, ThreadState {
  explicit Thread(Process& own) : process(own) {}

  /// Points gs at the tally, and gives the translator's signal handler its stack.
  void become_current();
  /// Takes back the count of the instruction at `pc`, which will be executed and counted again.
  void uncount(bool is_branch);

  Process& process;
  std::atomic<bool> is_in_cache = false;
  PreparedExec exec;
  alignas(16) std::byte own_stack[128 << 10];
  alignas(16) std::byte own_signal_stack[32 << 10];
};

Thread& current_thread();

struct Process {
  Process(Counts own_counts, Handover received)
      : counts(own_counts), handover(std::move(received)), executable(path_of(handover.program)) {}

  // Call these under the lock.
  /// An unused thread, with a fresh ThreadState.
  Thread& add_thread();
  /// Empties the cache if it is full, once all other threads have left it.
  void make_room();
  /// From here on all threads run the program's own code, so that it still ends as it should.
  void give_up(Obstacle obstacle);

  Lock lock;
  const Counts counts;
  const Handover handover;
  const std::string executable;  ///< What /proc/self/exe should lead to.
  AddressSpace space{counts};
  Cache cache{to_word(&leave_cache)};
  Translations translations{cache, space, counts};
  std::vector<Thread*> threads;
  bool has_given_up = false;
};

}  // namespace counters::translator
