#include "translator/host/heap.hpp"

#include <sys/mman.h>

#include <bit>
#include <csignal>
#include <new>

#include "translator/host/system.hpp"

namespace counters::translator {
namespace {

/// Precedes each allocation. A chunk's size, this header included, is a power of two.
struct alignas(64) Chunk {
  std::size_t bytes;
  Chunk* next_free;
};

/// Chunks of this size or more have mappings of their own. Smaller ones are cut from such a one.
constexpr std::size_t kSlabBytes = 256 << 10;

Ledger* exhaustion_ledger = nullptr;
Chunk* free_chunks[std::bit_width(kSlabBytes)];
Address slab_next = 0, slab_end = 0;

Address map_or_die(std::size_t bytes) {
  if (void* memory = map_memory(bytes)) {
    system_call(SYS_madvise, memory, bytes, MADV_HUGEPAGE);
    return to_word(memory);
  }
  if (exhaustion_ledger != nullptr) exhaustion_ledger->report(Obstacle::kNoMemory);
  system_call(SYS_kill, system_call(SYS_getpid), SIGKILL);
  __builtin_trap();
}

Chunk* take_chunk(std::size_t bytes) {
  if (bytes >= kSlabBytes) return pointer_to<Chunk>(map_or_die(bytes));
  Chunk*& free = free_chunks[std::countr_zero(bytes)];
  if (free != nullptr) return std::exchange(free, free->next_free);
  if (slab_end - slab_next < bytes) {
    slab_next = map_or_die(kSlabBytes);
    slab_end = slab_next + kSlabBytes;
  }
  return pointer_to<Chunk>(std::exchange(slab_next, slab_next + bytes));
}

void* allocate(std::size_t wanted) {
  const std::size_t bytes = std::bit_ceil(wanted + sizeof(Chunk));
  Chunk* chunk = take_chunk(bytes);
  chunk->bytes = bytes;
  return chunk + 1;
}

void release(void* memory) {
  if (memory == nullptr) return;
  Chunk* chunk = static_cast<Chunk*>(memory) - 1;
  if (chunk->bytes >= kSlabBytes) {
    system_call(SYS_munmap, chunk, chunk->bytes);
  } else {
    chunk->next_free = std::exchange(free_chunks[std::countr_zero(chunk->bytes)], chunk);
  }
}

}  // namespace

void report_exhaustion_to(Ledger& ledger) { exhaustion_ledger = &ledger; }

}  // namespace counters::translator

// Nothing here needs an alignment above 64, but std::pmr always calls the aligned forms.
using counters::translator::allocate, counters::translator::release;
void* operator new(std::size_t bytes) { return allocate(bytes); }
void* operator new(std::size_t bytes, std::align_val_t) { return allocate(bytes); }
void operator delete(void* memory) noexcept { release(memory); }
void operator delete(void* memory, std::size_t) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { release(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { release(memory); }
