#include "translator/runtime/signal_actions.hpp"

#include "translator/runtime/context.hpp"

namespace counters::translator {
namespace {

constexpr std::uint64_t kHasRestorer = 0x04000000;  // SA_RESTORER, which glibc does not export.

long install(int signal, const SignalAction& action) {
  return system_call(SYS_rt_sigaction, signal, &action, nullptr, sizeof(SignalMask));
}

}  // namespace

SignalMask set_signal_mask(SignalMask mask) {
  SignalMask old = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, &old, sizeof mask);
  return old;
}

SignalActions::SignalActions(Handler own_handler) : own_handler_(own_handler) {
  for (int signal = 1; signal <= kLastSignal; ++signal) {
    system_call(SYS_rt_sigaction, signal, nullptr, &actions_[signal], sizeof(SignalMask));
    if ((mask_of(signal) & kOwnSignals) != 0) set(signal, actions_[signal]);
  }
}

long SignalActions::set(int signal, const SignalAction& action) {
  constexpr std::uint64_t kForTheKernel = SA_RESTART | SA_NOCLDSTOP | SA_NOCLDWAIT;
  const SignalAction own{to_word(own_handler_),
                         (action.flags & kForTheKernel) | SA_SIGINFO | SA_ONSTACK | kHasRestorer,
                         to_word(&return_from_signal), kAllSignals};
  const long result =
      install(signal, action.is_caught() || (mask_of(signal) & kOwnSignals) != 0 ? own : action);
  if (result != 0) return result;
  actions_[signal] = action;
  actions_[signal].mask &= ~(mask_of(SIGKILL) | mask_of(SIGSTOP));
  return 0;
}

void SignalActions::forget_handlers() {
  for (int signal = 1; signal <= kLastSignal; ++signal)
    set(signal, {actions_[signal].is_caught() ? SignalAction::kDefault : actions_[signal].handler});
}

void SignalActions::show_ignored(bool is_shown) {
  for (int signal = 1; signal <= kLastSignal; ++signal) {
    if ((mask_of(signal) & kOwnSignals) == 0 || actions_[signal].handler != SignalAction::kIgnore)
      continue;
    is_shown ? install(signal, actions_[signal]) : set(signal, actions_[signal]);
  }
}

void SignalActions::hand_back() const {
  for (int signal = 1; signal <= kLastSignal; ++signal) install(signal, actions_[signal]);
}

void raise_again(const siginfo_t& info) {
  system_call(SYS_rt_tgsigqueueinfo, system_call(SYS_getpid), system_call(SYS_gettid),
              info.si_signo, &info);
}

void take_default_action(const siginfo_t& info) {
  install(info.si_signo, {});
  raise_again(info);
  set_signal_mask(set_signal_mask(~mask_of(info.si_signo)));
}

}  // namespace counters::translator
