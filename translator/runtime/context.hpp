// A thread's registers while it is in the translator, and the assembly that switches between the
// translator and the program.
#pragma once

#include <atomic>

#include "translator/code/exits.hpp"
#include "translator/code/operands.hpp"
#include "translator/host/system.hpp"

namespace counters::translator {

/// The x87, SSE, AVX and AVX-512 registers, as xsave stores them.
struct alignas(64) VectorState {
  static constexpr std::uint64_t kComponents = 0xe7;

  std::uint16_t x87_control = 0x37f;
  std::uint8_t x87_status[22] = {};
  std::uint32_t mxcsr = 0x1f80;
  std::uint8_t legacy_registers[436] = {};
  std::uint32_t for_software[12] = {};
  std::uint64_t present = 0;  ///< The other components are in their initial state.
  std::uint64_t must_be_zero[7] = {};
  std::uint8_t extended_registers[2112] = {};
};

/// In the flags. The processor then traps after each instruction.
inline constexpr std::int64_t kTrapFlag = 0x100;

struct Context {
  std::uint64_t registers[kNoRegister] = {};
  std::uint64_t flags = 0x202;
  Address pc = 0;
  Address own_stack_pointer = 0;
  /// A signal has been caught, and must be delivered before the program goes on.
  std::atomic<bool> has_signal = false;
  std::atomic<bool> is_in_use = false;  ///< Its thread has not ended.
  VectorState vectors;
};

/// Instead of a result: the call was not made, or was interrupted and must be made again.
inline constexpr long kNotMade = -512;

extern "C" {
/// Loads the registers and jumps to the tally's `resume`. Returns once the program has left the
/// cache, with the registers and `pc` stored; or at once with kSignal, if a signal is waiting.
Exit enter_cache(Context* context);
/// Where translated code jumps to leave. See Exit.
void leave_cache();

/// Returns kNotMade if a signal is waiting or arrives before the call has begun.
long call_unless_signalled(const Context* context, const SystemCall* call);

/// Makes a call that creates a thread or process. The child calls `start` on the stack at its
/// context's `own_stack_pointer`, with the stack pointer that the kernel gave it.
long call_with_child(const SystemCall* call, Context* child, void (*start)(Context*, Address));
/// Calls `start` on the stack at the context's `own_stack_pointer`.
[[noreturn]] void call_on_own_stack(Context* context, void (*start)(Context*));
/// Clears `is_in_use` once the stack is no longer needed. All signals must be blocked.
[[noreturn]] void free_and_exit(Context* context, Address status);

/// Makes rt_sigreturn, for the translator's signal handler.
void return_from_signal();
}

/// For a signal that stopped the translator at `pc`: where it must go on, so that it notices the
/// signal before it runs the program or blocks.
Address continuation_after_signal(Address pc);

}  // namespace counters::translator
