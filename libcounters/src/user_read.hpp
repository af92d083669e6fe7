// Reading a group from its mapped pages, by the kernel's seqlock protocol (linux/perf_event.h).
// The hot path only copies; all arithmetic waits for decode().
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "count.hpp"

namespace counters::detail {

inline constexpr std::size_t kMaxUserReads = 8;
using Pages = std::array<const volatile perf_event_mmap_page*, kMaxUserReads>;

enum class Edge { kBegin, kEnd };

struct UserSnapshot {
  static constexpr std::size_t kFirst = offsetof(perf_event_mmap_page, offset);
  static constexpr std::size_t kBytes = offsetof(perf_event_mmap_page, time_mask) + 8 - kFirst;

  std::array<std::uint64_t, kMaxUserReads> registers{};
  std::uint64_t timer = 0;
  std::array<std::array<std::byte, kBytes>, kMaxUserReads> headers{};

  Position decode(std::size_t member) const noexcept;
};

/// Snapshots the first N pages, all under one pass of their locks. False if a member is not on a
/// counter, which leaves read() to the caller. The registers are read nearest to the measured
/// code: last at a span's beginning, and first, in reverse, at its end.
template <std::size_t N, Edge kEdge, typename Cpu>
[[gnu::always_inline]] inline bool read_pages(const Pages& all_pages, Cpu cpu,
                                              UserSnapshot& snapshot) noexcept {
  std::array<const volatile perf_event_mmap_page*, N> pages;
  std::array<std::uint32_t, N> locks;
  std::array<std::uint64_t, N> values;
  const auto copy_headers = [&]() __attribute__((always_inline)) {
    snapshot.timer = cpu.timer();
#pragma GCC unroll 8
    for (std::size_t i = 0; i < N; ++i) {
      const auto* page = const_cast<const perf_event_mmap_page*>(pages[i]);
      std::memcpy(snapshot.headers[i].data(),
                  reinterpret_cast<const std::byte*>(page) + UserSnapshot::kFirst,
                  UserSnapshot::kBytes);
    }
  };
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) pages[i] = all_pages[i];

  for (std::uint32_t changed = 1; changed != 0;) {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < N; ++i) locks[i] = pages[i]->lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if constexpr (kEdge == Edge::kBegin) copy_headers();
#pragma GCC unroll 8
    for (std::size_t step = 0; step < N; ++step) {
      const std::size_t i = kEdge == Edge::kBegin ? step : N - 1 - step;
      const std::uint32_t index = pages[i]->index;
      if (!Cpu::readable(*pages[i], index)) return false;
      values[i] = cpu.counter(index - 1);
    }
    if constexpr (kEdge == Edge::kEnd) copy_headers();
    std::atomic_signal_fence(std::memory_order_seq_cst);
    changed = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < N; ++i) changed |= locks[i] ^ pages[i]->lock;
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) snapshot.registers[i] = values[i];
  return true;
}

}  // namespace counters::detail
