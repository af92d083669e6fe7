// The user-space registers of this architecture, in DWARF's numbering.
#pragma once

#include <array>
#include <cstdint>

namespace counters::profile {

#if defined(__x86_64__)
inline constexpr bool kIsArm = false;
inline constexpr std::size_t kFramePointer = 6, kStackPointer = 7, kProgramCounter = 16;
inline constexpr std::uint64_t kSampledRegisters = 0xff01ff;
/// The DWARF number of each register of a sample, in the order in which the kernel writes them.
inline constexpr std::array<std::uint8_t, 17> kSampledOrder{0, 3, 2,  1,  4,  5,  6,  7, 16,
                                                            8, 9, 10, 11, 12, 13, 14, 15};
inline constexpr std::uint64_t kAddressBits = UINT64_MAX;
#else
inline constexpr bool kIsArm = true;
inline constexpr std::size_t kFramePointer = 29, kStackPointer = 31, kProgramCounter = 32;
inline constexpr std::uint64_t kSampledRegisters = (std::uint64_t{1} << 33) - 1;
inline constexpr auto kSampledOrder = [] {
  std::array<std::uint8_t, 33> order{};
  for (std::size_t index = 0; index < order.size(); ++index)
    order[index] = static_cast<std::uint8_t>(index);
  return order;
}();
/// Pointer authentication signs a return address in the other bits.
inline constexpr std::uint64_t kAddressBits = (std::uint64_t{1} << 48) - 1;
#endif

using Registers = std::array<std::uint64_t, kSampledOrder.size()>;

}  // namespace counters::profile
