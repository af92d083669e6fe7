// Work whose page faults are known, for tests on the real kernel.
#pragma once

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>

namespace counters::test {

inline constexpr int kPages = 2048;
/// Room for the faults that a test takes on its own code, stack and heap.
inline constexpr int kStrayFaults = kPages / 8;

/// Takes one fault in user mode for each page. A sanitizer would add faults on its shadow memory.
__attribute__((no_sanitize("address"))) inline void touch_pages(std::size_t pages = kPages) {
  const auto page_size = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const std::size_t size = pages * page_size;
  void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) std::abort();
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (std::size_t at = 0; at < size; at += page_size) static_cast<volatile char*>(memory)[at] = 1;
  munmap(memory, size);
}

/// Whether `check` returns true in a forked child.
template <typename Check>
bool holds_in_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) _exit(check() ? 0 : 1);
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

}  // namespace counters::test
