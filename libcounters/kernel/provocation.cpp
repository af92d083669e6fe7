#include "libcounters/kernel/provocation.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <span>

#include "counters/group.hpp"

namespace counters::detail {
namespace {

/// Removes the line at `address` from every cache.
void evict([[maybe_unused]] const volatile std::byte* address) {
#if defined(__x86_64__)
  __asm__ __volatile__("clflush (%0)" : : "r"(address) : "memory");
#elif defined(__aarch64__)
  __asm__ __volatile__("dc civac, %0" : : "r"(address) : "memory");
#endif
}

void wait_for_evictions() {
#if defined(__x86_64__)
  __asm__ __volatile__("mfence" : : : "memory");
#elif defined(__aarch64__)
  __asm__ __volatile__("dsb sy" : : : "memory");
#endif
}

/// Calls `access` on one cache line of each page, after evicting the line from the caches and the
/// page from the TLB. Prefetchers do not cross pages, so each access misses.
template <typename Access>
void access_cold(std::span<std::byte> memory, std::size_t page, const Access& access) {
  for (std::size_t at = 0; at < memory.size(); at += page) evict(&memory[at]);
  wait_for_evictions();
  // Taking a permission away flushes the TLB.
  mprotect(memory.data(), memory.size(), PROT_READ);
  if (mprotect(memory.data(), memory.size(), PROT_READ | PROT_WRITE) != 0) return;
  for (std::size_t at = 0; at < memory.size(); at += page) access(&memory[at]);
}

void miss_caches() {
  constexpr std::size_t kPages = 64;
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  void* const mapped =
      mmap(nullptr, kPages * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return;
  const std::span memory(static_cast<std::byte*>(mapped), kPages * page);
  const auto store = [](volatile std::byte* line) { *line = std::byte{1}; };
  for (std::size_t at = 0; at < memory.size(); at += page) store(&memory[at]);
  access_cold(memory, page, [](const volatile std::byte* line) {
    [[maybe_unused]] const std::byte loaded = *line;
  });
  access_cold(memory, page, store);
  access_cold(memory, page, [](const std::byte* line) { __builtin_prefetch(line); });
  munmap(mapped, memory.size());
}

void branch_and_divide() {
  std::uint64_t random = 0x9e3779b97f4a7c15;
  std::atomic<std::uint64_t> locked = 0;
  double real = 1;
  for (int step = 0; step < 1000; ++step) {
    random ^= random << 13;
    random ^= random >> 7;
    random ^= random << 17;
    do_not_optimize(random);
    if (random % 2 == 0) {
      locked += UINT64_MAX / random;
    } else {
      real = real / static_cast<double>(random) * 3 + 1;
      do_not_optimize(real);
    }
  }
  do_not_optimize(locked);
}

}  // namespace

void provoke_hardware_events() noexcept {
  miss_caches();
  branch_and_divide();
}

}  // namespace counters::detail
