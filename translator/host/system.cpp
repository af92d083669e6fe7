#include "translator/host/system.hpp"

#include <sys/mman.h>

#include <climits>

namespace counters::translator {

long system_call(const SystemCall& call) {
  long result = call.number;
  register Address fourth asm("r10") = call.arguments[3];
  register Address fifth asm("r8") = call.arguments[4];
  register Address sixth asm("r9") = call.arguments[5];
  asm volatile("syscall"
               : "+a"(result)
               : "D"(call.arguments[0]), "S"(call.arguments[1]), "d"(call.arguments[2]),
                 "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return result;
}

void* map_memory(std::size_t bytes, int more_protection, int more_flags) {
  const long result = system_call(SYS_mmap, 0, bytes, PROT_READ | PROT_WRITE | more_protection,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | more_flags, -1, 0);
  return is_error(result) ? nullptr : pointer_to<void>(result);
}

std::string read_link(const std::string& path) {
  char target[PATH_MAX];
  const long length = system_call(SYS_readlink, path.c_str(), target, sizeof target);
  return {target, static_cast<std::size_t>(std::max(length, 0L))};
}

std::string path_of(int descriptor) {
  return read_link("/proc/thread-self/fd/" + std::to_string(descriptor));
}

}  // namespace counters::translator
