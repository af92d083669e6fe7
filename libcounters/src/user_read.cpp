#include "user_read.hpp"

namespace counters::detail {
namespace {

/// Registers start negative and are narrower than 64 bits; the bits above are undefined.
std::uint64_t sign_extend(std::uint64_t value, unsigned width) noexcept {
  if (width == 0 || width >= 64) return value;
  return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << (64 - width)) >>
                                    (64 - width));
}

std::uint64_t time_since_update(const perf_event_mmap_page& page, std::uint64_t timer) noexcept {
  if (page.cap_user_time_short) {
    timer = page.time_cycles + ((timer - page.time_cycles) & page.time_mask);
  }
  const __uint128_t product = static_cast<__uint128_t>(timer) * page.time_mult;
  return page.time_offset + static_cast<std::uint64_t>(product >> page.time_shift);
}

}  // namespace

Position UserSnapshot::decode(std::size_t member) const noexcept {
  perf_event_mmap_page page;
  std::memcpy(reinterpret_cast<std::byte*>(&page) + kFirst, headers[member].data(), kBytes);
  // The event was on a counter, so both of its times have advanced since the page's update.
  const std::uint64_t elapsed = page.cap_user_time ? time_since_update(page, timer) : 0;
  return {.value = page.offset + sign_extend(registers[member], page.pmc_width),
          .enabled = page.time_enabled + elapsed,
          .running = page.time_running + elapsed,
          .times_current = page.cap_user_time != 0};
}

}  // namespace counters::detail
