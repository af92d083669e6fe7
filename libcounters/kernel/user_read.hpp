// Reading a group from its mapped pages, by the kernel's seqlock protocol (linux/perf_event.h).
// The hot path only copies; all arithmetic waits for decode().
#pragma once

#include <linux/perf_event.h>

#include <array>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "libcounters/kernel/count.hpp"

namespace counters::detail {

inline constexpr std::size_t kMaxUserReads = 8;
using Pages = std::array<const volatile perf_event_mmap_page*, kMaxUserReads>;

enum class Edge { kBegin, kEnd };

/// A copy of the fields of a mapped page that are needed to interpret the registers and the timer.
class PageCopy {
 public:
  [[gnu::always_inline]] void take(const volatile perf_event_mmap_page& page) noexcept {
    const auto* from = reinterpret_cast<const std::byte*>(const_cast<perf_event_mmap_page*>(&page));
    std::memcpy(bytes_.data(), from + kFirst, bytes_.size());
  }

  Position position(std::uint64_t counter, std::uint64_t timer) const noexcept;
  /// The kernel's scheduler clock at `timer`. Requires a page with `cap_user_time_zero`.
  std::chrono::nanoseconds clock(std::uint64_t timer) const noexcept;

  // The next two functions require that the page did not change between the two snapshots.
  /// What the event counted while its register went from `from` to `to`.
  std::uint64_t counted(std::uint64_t from, std::uint64_t to) const noexcept {
    const unsigned undefined_bits = -unsigned{field<std::uint16_t>(kWidth)} % 64;
    return (to - from) << undefined_bits >> undefined_bits;
  }
  /// The duration of `ticks` timer ticks, to the nearest nanosecond. Requires `cap_user_time`.
  std::uint64_t duration(std::uint32_t ticks) const noexcept {
    const unsigned shift = field<std::uint16_t>(kShift) % 64;
    const std::uint64_t half = std::uint64_t{1} << shift >> 1;
    return (std::uint64_t{ticks} * field<std::uint32_t>(kFactor) + half) >> shift;
  }

 private:
  static constexpr std::size_t kFirst = offsetof(perf_event_mmap_page, offset);
  static constexpr std::size_t kEnd = offsetof(perf_event_mmap_page, time_mask) + 8;
  static constexpr std::size_t kWidth = offsetof(perf_event_mmap_page, pmc_width);
  static constexpr std::size_t kShift = offsetof(perf_event_mmap_page, time_shift);
  static constexpr std::size_t kFactor = offsetof(perf_event_mmap_page, time_mult);

  template <typename T>
  T field(std::size_t offset) const noexcept {
    T value;
    std::memcpy(&value, &bytes_[offset - kFirst], sizeof value);
    return value;
  }
  void restore(perf_event_mmap_page& page) const noexcept;

  std::array<std::byte, kEnd - kFirst> bytes_{};
};

struct UserSnapshot {
  Position decode(std::size_t member) const noexcept {
    return pages[member].position(registers[member], timer);
  }
  std::chrono::nanoseconds clock() const noexcept { return pages.front().clock(timer); }

  std::array<std::uint64_t, kMaxUserReads> registers{};
  std::uint64_t timer = 0;
  /// The sum of the pages' sequence numbers, which only rise: it changes if any page does.
  std::uint32_t updates = 0;
  std::array<PageCopy, kMaxUserReads> pages{};
};

/// The common case of a span: the kernel kept the group on its counters and did not update its
/// pages, so the differences of the registers and of the timer are the span's counts and duration.
struct UndisturbedSpan {
  std::uint64_t ns() const noexcept {
    return end.pages.front().duration(static_cast<std::uint32_t>(end.timer - begin.timer));
  }
  std::uint64_t count(std::size_t member) const noexcept {
    return end.pages[member].counted(begin.registers[member], end.registers[member]);
  }

  const UserSnapshot& begin;
  const UserSnapshot& end;
};

enum class Pass {
  kDone,
  kOffCounter,  ///< A member is not on a counter, so only read() knows its count.
  kRewritten,   ///< The kernel changed a page meanwhile; try again.
};

/// Snapshots the first N pages in one pass of their seqlocks. The registers are read nearest to the
/// measured code: last when a span begins, and first, in reverse order, when it ends. The caller
/// must do any retrying, because a loop here makes the compiler hoist work into the span.
template <std::size_t N, Edge kEdge, typename Cpu>
[[gnu::always_inline]] inline Pass read_pages(const Pages& all_pages, Cpu cpu,
                                              UserSnapshot& snapshot) noexcept {
  std::array<const volatile perf_event_mmap_page*, N> pages;
  std::array<std::uint32_t, N> locks;
  std::array<std::uint64_t, N> values;
  const auto copy_pages = [&]() __attribute__((always_inline)) {
    std::uint32_t updates = 0;
#pragma GCC unroll 8
    for (std::size_t i = 0; i < N; ++i) {
      snapshot.pages[i].take(*pages[i]);
      updates += locks[i];
    }
    snapshot.updates = updates;
  };
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) pages[i] = all_pages[i];
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) locks[i] = pages[i]->lock;
  std::atomic_signal_fence(std::memory_order_seq_cst);

  if constexpr (kEdge == Edge::kBegin) copy_pages();
  Cpu::wait_for_earlier_instructions();
  if constexpr (kEdge == Edge::kBegin) snapshot.timer = cpu.timer();
#pragma GCC unroll 8
  for (std::size_t step = 0; step < N; ++step) {
    const std::size_t i = kEdge == Edge::kBegin ? step : N - 1 - step;
    const std::uint32_t index = pages[i]->index;
    if (!Cpu::readable(*pages[i], index)) [[unlikely]] {
      return Pass::kOffCounter;
    }
    values[i] = cpu.counter(index - 1);
  }
  if constexpr (kEdge == Edge::kBegin) {
    Cpu::wait_for_earlier_instructions();
  } else {
    snapshot.timer = cpu.timer();
    copy_pages();
  }

  std::atomic_signal_fence(std::memory_order_seq_cst);
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) {
    if (locks[i] != pages[i]->lock) [[unlikely]] {
      return Pass::kRewritten;
    }
  }
#pragma GCC unroll 8
  for (std::size_t i = 0; i < N; ++i) snapshot.registers[i] = values[i];
  return Pass::kDone;
}

/// What UserSnapshot::clock() would be now. It works while the event is off its counter, too.
template <typename Cpu>
std::chrono::nanoseconds read_page_clock(const volatile perf_event_mmap_page& page,
                                         Cpu cpu) noexcept {
  PageCopy copy;
  for (;;) {
    const std::uint32_t lock = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    copy.take(page);
    Cpu::wait_for_earlier_instructions();
    const std::uint64_t timer = cpu.timer();
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == lock) return copy.clock(timer);
  }
}

}  // namespace counters::detail
