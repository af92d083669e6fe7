// The handlers that the program has asked for. The kernel has the translator's handler in their
// place.
#pragma once

#include <csignal>

#include "translator/host/system.hpp"

namespace counters::translator {

using SignalMask = std::uint64_t;
inline constexpr SignalMask kAllSignals = ~SignalMask{0};
constexpr SignalMask mask_of(int signal) { return SignalMask{1} << (signal - 1); }

/// The translator always handles these: to correct the count after a fault, and to single-step.
inline constexpr SignalMask kOwnSignals =
    mask_of(SIGSEGV) | mask_of(SIGBUS) | mask_of(SIGILL) | mask_of(SIGFPE) | mask_of(SIGTRAP);

/// Returns the old mask.
SignalMask set_signal_mask(SignalMask mask);

/// In the kernel's layout, which is not the C library's.
struct SignalAction {
  static constexpr Address kDefault = 0, kIgnore = 1;

  Address handler = kDefault;
  std::uint64_t flags = 0;
  Address restorer = 0;
  SignalMask mask = 0;

  bool is_caught() const { return handler > kIgnore; }
};

class SignalActions {
 public:
  using Handler = void (*)(int, siginfo_t*, void*);

  /// Takes over what the process has inherited.
  explicit SignalActions(Handler own_handler);

  static bool is_signal(std::uint64_t number) { return number >= 1 && number <= kLastSignal; }
  const SignalAction& operator[](int signal) const { return actions_[signal]; }
  /// Returns 0 or minus errno.
  long set(int signal, const SignalAction& action);
  /// As CLONE_CLEAR_SIGHAND does.
  void forget_handlers();
  /// Tells the kernel which of kOwnSignals are ignored, as an exec must inherit that; or undoes it.
  void show_ignored(bool is_shown);
  /// Gives the kernel the program's own handlers.
  void hand_back() const;

 private:
  static constexpr int kLastSignal = 64;

  Handler own_handler_;
  SignalAction actions_[kLastSignal + 1];
};

/// Sends the calling thread the signal again, as it came.
void raise_again(const siginfo_t& info);
/// Lets the signal do what it does without a handler.
void take_default_action(const siginfo_t& info);

}  // namespace counters::translator
