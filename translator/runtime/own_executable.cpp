#include "translator/runtime/own_executable.hpp"

#include <fcntl.h>

#include <cerrno>
#include <charconv>

#include "translator/host/program_memory.hpp"

namespace counters::translator {
namespace {

/// Whether the path is /proc/self and `name`, in any of its spellings.
bool names_own_file(Address path, std::string_view name) {
  constexpr std::string_view kStart = "/proc/";
  if (path == 0) return false;  // Programs try that to learn whether a call exists.
  char buffer[32];
  std::string_view text = read_string(path, buffer).value_or("");
  if (!text.starts_with(kStart) || !text.substr(kStart.size()).ends_with(name)) return false;
  text = text.substr(kStart.size(), text.size() - kStart.size() - name.size());
  long process = 0;
  return text == "self" || text == "thread-self" ||
         (std::from_chars(text.begin(), text.end(), process).ptr == text.end() &&
          process == system_call(SYS_getpid));
}

void redirect_path(const Thread& thread, Address& path, bool follows_links = true) {
  if (follows_links && names_own_executable(path))
    path = to_word(thread.process.executable.c_str());
}

}  // namespace

bool names_own_executable(Address path) { return names_own_file(path, "/exe"); }

bool opens_own_memory(const SystemCall& call) {
  const auto arguments = std::span(call.arguments).subspan(call.number == SYS_openat ? 1 : 0);
  return (arguments[1] & O_ACCMODE) != O_RDONLY && names_own_file(arguments[0], "/mem");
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
    case SYS_execveat:
      return redirect_path(thread, arguments[1]);
    case SYS_execve:
    case SYS_stat:
      return redirect_path(thread, arguments[0]);
    default:
      return;
  }
}

long do_readlink(Thread& thread, const SystemCall& call, std::span<const Address> arguments) {
  const auto room = static_cast<int>(arguments[2]);
  if (room <= 0 || !names_own_executable(arguments[0]))
    return call_unless_signalled(&thread, &call);
  const std::string& target = thread.process.executable;
  const std::size_t bytes = std::min<std::size_t>(room, target.size());
  return copy_guarded(arguments[1], to_word(target.data()), bytes) ? static_cast<long>(bytes)
                                                                   : -EFAULT;
}

}  // namespace counters::translator
