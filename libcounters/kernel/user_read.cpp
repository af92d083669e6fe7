#include "libcounters/kernel/user_read.hpp"

namespace counters::detail {
namespace {

/// Counter registers start at a negative value and are narrower than 64 bits. The bits above
/// `width` are undefined.
std::uint64_t sign_extend(std::uint64_t value, unsigned width) noexcept {
  if (width == 0 || width >= 64) return value;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << (64 - width)) >>
                                    (64 - width));
}

std::uint64_t to_nanoseconds(const perf_event_mmap_page& page, std::uint64_t timer) noexcept {
  if (page.cap_user_time_short) {
    timer = page.time_cycles + ((timer - page.time_cycles) & page.time_mask);
  }
  const __uint128_t product = static_cast<__uint128_t>(timer) * page.time_mult;
  return static_cast<std::uint64_t>(product >> (page.time_shift % 64));
}

}  // namespace

inline void PageCopy::restore(perf_event_mmap_page& page) const noexcept {
  std::memcpy(reinterpret_cast<std::byte*>(&page) + kFirst, bytes_.data(), bytes_.size());
}

Position PageCopy::position(std::uint64_t counter, std::uint64_t timer) const noexcept {
  perf_event_mmap_page page;
  restore(page);
  // The event was on a counter, so both of its times have advanced since the page's update.
  const std::uint64_t elapsed =
      page.cap_user_time ? page.time_offset + to_nanoseconds(page, timer) : 0;
  return {.value = page.offset + sign_extend(counter, page.pmc_width),
          .enabled = page.time_enabled + elapsed,
          .running = page.time_running + elapsed,
          .times_current = page.cap_user_time != 0};
}

std::chrono::nanoseconds PageCopy::clock(std::uint64_t timer) const noexcept {
  perf_event_mmap_page page;
  restore(page);
  return std::chrono::nanoseconds(page.time_zero + to_nanoseconds(page, timer));
}

}  // namespace counters::detail
