#include "translator/runtime/system_calls.hpp"

#include <asm/prctl.h>
#include <fcntl.h>

#include <cerrno>
#include <charconv>

#include "translator/host/program_memory.hpp"
#include "translator/runtime/memory_calls.hpp"
#include "translator/runtime/signal_frame.hpp"

namespace counters::translator {
namespace {

/// Whether the path is /proc/self/exe, in any of its spellings. That link leads to the translator.
bool names_own_executable(Address path) {
  constexpr std::string_view kStart = "/proc/", kEnd = "/exe";
  char buffer[32];
  std::string_view text = read_string(path, buffer).value_or("");
  if (!text.starts_with(kStart) || !text.substr(kStart.size()).ends_with(kEnd)) return false;
  text = text.substr(kStart.size(), text.size() - kStart.size() - kEnd.size());
  long process = 0;
  return text == "self" || text == "thread-self" ||
         (std::from_chars(text.begin(), text.end(), process).ptr == text.end() &&
          process == system_call(SYS_getpid));
}

void redirect_path(const Thread& thread, Address& path, bool follows_links = true) {
  if (follows_links && names_own_executable(path))
    path = to_word(thread.process.executable.c_str());
}

/// `arguments` starts with the path.
long do_readlink(Thread& thread, const SystemCall& call, std::span<const Address> arguments) {
  const auto room = static_cast<int>(arguments[2]);
  if (room <= 0 || !names_own_executable(arguments[0]))
    return call_unless_signalled(&thread, &call);
  const std::string& target = thread.process.executable;
  const std::size_t bytes = std::min<std::size_t>(room, target.size());
  return copy_guarded(arguments[1], to_word(target.data()), bytes) ? static_cast<long>(bytes)
                                                                   : -EFAULT;
}

long give_up_before_call(Thread& thread, Obstacle obstacle) {
  const std::lock_guard lock(thread.process.lock);
  thread.process.give_up(obstacle);
  return kNotMade;
}

long do_arch_prctl(Thread& thread, const SystemCall& call) {
  constexpr Address kEnableShadowStack = 0x5001;
  if (call.arguments[0] == ARCH_SET_GS) return give_up_before_call(thread, Obstacle::kUsesGs);
  if (call.arguments[0] == ARCH_GET_GS)
    return write_program(call.arguments[1], Address{0}) ? 0 : -EFAULT;
  // A shadow stack would refuse the translated returns.
  return call.arguments[0] == kEnableShadowStack ? -EOPNOTSUPP : system_call(call);
}

void redirect_paths(const Thread& thread, SystemCall& call) {
  auto& arguments = call.arguments;
  switch (call.number) {
    case SYS_open:
      return redirect_path(thread, arguments[0], (arguments[1] & O_NOFOLLOW) == 0);
    case SYS_openat:
      return redirect_path(thread, arguments[1], (arguments[2] & O_NOFOLLOW) == 0);
    case SYS_newfstatat:
      return redirect_path(thread, arguments[1], (arguments[3] & AT_SYMLINK_NOFOLLOW) == 0);
    case SYS_statx:
      return redirect_path(thread, arguments[1], (arguments[2] & AT_SYMLINK_NOFOLLOW) == 0);
    case SYS_stat:
    case SYS_execve:
      return redirect_path(thread, arguments[0]);
    case SYS_execveat:
      return redirect_path(thread, arguments[1]);
    default:
      return;
  }
}

long result_of(Thread& thread, const SystemCall& call, ThreadMain run) {
  switch (call.number) {
    case SYS_mmap:
    case SYS_munmap:
    case SYS_mremap:
    case SYS_mprotect:
    case SYS_pkey_mprotect:
    case SYS_madvise:
      return do_memory_call(thread, call);
    case SYS_fork:
    case SYS_vfork:
    case SYS_clone:
    case SYS_clone3:
      return do_clone(thread, call, run);
    case SYS_execve:
    case SYS_execveat:
      return do_exec(thread, call);
    case SYS_exit:
    case SYS_exit_group:
      return do_exit(thread, call);
    case SYS_rt_sigaction:
      return do_sigaction(thread, call);
    case SYS_sigaltstack:
      return do_sigaltstack(thread, call);
    case SYS_rt_sigreturn:
      return do_sigreturn(thread);
    case SYS_readlink:
      return do_readlink(thread, call, call.arguments);
    case SYS_readlinkat:
      return do_readlink(thread, call, std::span(call.arguments).subspan(1));
    case SYS_arch_prctl:
      return do_arch_prctl(thread, call);
    case SYS_ptrace:
      return give_up_before_call(thread, Obstacle::kTraces);
    case SYS_rseq:  // The kernel knows critical sections by their addresses. glibc does without.
      return -ENOSYS;
    default:
      return call_unless_signalled(&thread, &call);
  }
}

}  // namespace

void make_system_call(Thread& thread, ThreadMain run) {
  constexpr Address kInstructionBytes = 2;
  std::uint64_t* registers = thread.registers;
  SystemCall call{static_cast<int>(registers[kRax]),
                  {registers[kRdi], registers[kRsi], registers[kRdx], registers[kR10],
                   registers[kR8], registers[kR9]}};
  redirect_paths(thread, call);
  const long result = result_of(thread, call, run);
  if (result == kNotMade) {
    thread.pc -= kInstructionBytes;
    thread.uncount(false);
  } else if (call.number != SYS_rt_sigreturn) {
    registers[kRax] = result;
    registers[kRcx] = thread.pc;
    registers[kR11] = thread.flags;
  }
}

}  // namespace counters::translator
