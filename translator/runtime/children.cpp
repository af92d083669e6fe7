#include "translator/runtime/children.hpp"

#include <fcntl.h>
#include <linux/sched.h>

#include <cerrno>
#include <climits>

#include "translator/host/program_memory.hpp"
#include "translator/runtime/own_executable.hpp"

namespace counters::translator {
namespace {

ThreadMain child_main = nullptr;

/// Only the flags and the stack are filled in.
std::optional<clone_args> read_clone_arguments(const SystemCall& call) {
  clone_args wanted{};
  if (call.number == SYS_vfork) wanted.flags = CLONE_VM | CLONE_VFORK;
  if (call.number == SYS_clone)
    wanted = {.flags = call.arguments[0] & UINT32_MAX, .stack = call.arguments[1]};
  if (call.number == SYS_clone3 &&
      !copy_guarded(to_word(&wanted), call.arguments[0], CLONE_ARGS_SIZE_VER0))
    return std::nullopt;
  return wanted;
}

bool has(std::uint64_t flags, std::uint64_t flag) { return (flags & flag) != 0; }

void inherit(const Thread& parent, const clone_args& wanted, Thread& child) {
  std::ranges::copy(parent.registers, child.registers);
  child.registers[kRax] = 0;
  child.registers[kRcx] = child.pc = parent.pc;
  child.registers[kR11] = child.flags = parent.flags;
  child.vectors = parent.vectors;
  child.clone_flags = wanted.flags;
  child.has_new_stack = wanted.stack != 0;
  child.actions = has(wanted.flags, CLONE_SIGHAND)
                      ? parent.actions
                      : std::make_shared<SignalActions>(*parent.actions);
  if (!has(wanted.flags, CLONE_VM) || has(wanted.flags, CLONE_VFORK))
    child.programs_signal_stack = parent.programs_signal_stack;
  if (child.has_new_stack) return;
  begin_stack(*child.tally, parent.tally->stack_floor, parent.tally->stack_top);
}

/// In the child of a fork, which has a copy of the lock as held, and none of the other threads.
void forget_other_threads(Thread& own) {
  for (Thread* thread : own.process.threads) {
    thread->is_in_cache = false;
    thread->is_in_use = thread == &own;
  }
  own.process.lock.unlock();
}

void start_child(Context* context, Address stack_pointer) {
  auto& child = *static_cast<Thread*>(context);
  child.become_current();
  if (!has(child.clone_flags, CLONE_VM)) forget_other_threads(child);
  if (has(child.clone_flags, CLONE_CLEAR_SIGHAND)) child.actions->forget_handlers();
  if (child.has_new_stack) {
    constexpr Address kUsualStackBytes = 8 << 20;
    const std::lock_guard lock(child.process.lock);
    const auto mapping = child.process.space.find(stack_pointer - 1);
    child.registers[kRsp] = stack_pointer;
    begin_stack(
        *child.tally,
        mapping ? mapping->first : stack_pointer - std::min(stack_pointer, kUsualStackBytes),
        stack_pointer);
  }
  set_signal_mask(child.starting_mask);
  child_main(child);
}

/// Blocks all signals, and returns the program's mask. Nothing if a signal must be delivered first.
std::optional<SignalMask> hold_signals(const Thread& thread) {
  const SignalMask mask = set_signal_mask(kAllSignals);
  if (!thread.has_signal) return mask;
  set_signal_mask(~kOwnSignals);
  return std::nullopt;
}

/// Call it under the lock. False if any of it cannot be read, or is too long for the kernel.
bool read_strings(Address pointers, std::vector<std::string>& strings) {
  static char buffer[32 * kPageBytes];
  for (Address string = 0; pointers != 0; pointers += sizeof string) {
    if (!read_program(pointers, string)) return false;
    if (string == 0) break;
    const auto text = read_string(string, buffer);
    if (!text) return false;
    strings.emplace_back(*text);
  }
  return true;
}

bool prepare_exec(Thread& thread, const SystemCall& call) {
  const bool has_folder = call.number == SYS_execveat;
  const auto arguments = std::span(call.arguments).subspan(has_folder ? 1 : 0);
  char buffer[PATH_MAX];
  const auto path = read_string(arguments[0], buffer);
  Process& process = thread.process;
  const std::lock_guard lock(process.lock);
  ExecRequest request{.folder = has_folder ? static_cast<int>(call.arguments[0]) : AT_FDCWD,
                      .flags = has_folder ? static_cast<int>(arguments[3]) : 0};
  if (!path || !read_strings(arguments[1], request.arguments) ||
      !read_strings(arguments[2], request.environment))
    return false;
  request.path = *path;
  if (names_own_executable(arguments[0])) request.real_path = process.executable;
  return thread.exec.prepare(std::move(request),
                             {process.handover.translator, process.handover.ledger,
                              process.counts.index_of(*thread.tally)});
}

}  // namespace

long do_clone(Thread& parent, const SystemCall& call, ThreadMain run) {
  const std::optional<clone_args> wanted = read_clone_arguments(call);
  if (!wanted) return -EFAULT;
  const std::optional<SignalMask> mask = hold_signals(parent);
  if (!mask) return kNotMade;
  Process& process = parent.process;
  std::unique_lock lock(process.lock);
  Tally* tally = process.counts.claim();
  long result = kNotMade;
  if (tally == nullptr) {
    process.give_up(Obstacle::kTooManyThreads);
  } else {
    Thread& child = process.add_thread();
    child.tally = tally;
    child.starting_mask = *mask;
    inherit(parent, *wanted, child);
    child_main = run;
    // A fork must not copy the translator's state while another thread changes it.
    if (has(wanted->flags, CLONE_VM)) lock.unlock();
    result = call_with_child(&call, &child, start_child);
    if (is_error(result)) process.counts.release(*tally);
    if (is_error(result) || !has(wanted->flags, CLONE_VM) || has(wanted->flags, CLONE_VFORK)) {
      child.is_in_cache = false;
      child.is_in_use = false;
    }
  }
  set_signal_mask(*mask);
  return result;
}

long do_exec(Thread& thread, const SystemCall& call) {
  const bool is_followed = prepare_exec(thread, call);
  SystemCall exec = is_followed ? thread.exec.call() : call;
  if (!is_followed) redirect_paths(thread, exec);
  Ledger& ledger = thread.process.counts.ledger();
  std::atomic<std::int32_t>& underway =
      is_followed ? ledger.starting_programs : ledger.unfollowed_programs;
  ++underway;
  thread.actions->show_ignored(true);
  const long result = call_unless_signalled(&thread, &exec);
  thread.actions->show_ignored(false);
  --underway;
  if (is_followed) thread.exec.close_program();
  return result;
}

long do_exit(Thread& thread, const SystemCall& call) {
  if (!hold_signals(thread)) return kNotMade;
  thread.process.counts.release(*thread.tally);
  // The parent of a vfork frees its child's Thread.
  if (call.number == SYS_exit && !has(thread.clone_flags, CLONE_VFORK))
    free_and_exit(&thread, call.arguments[0]);
  return system_call(call);
}

}  // namespace counters::translator
