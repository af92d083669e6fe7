// The CPU's counter registers, read without a system call. The CPU does not order such a read
// against the instructions around it, unless wait_for_earlier_instructions() stands between them.
#pragma once

#include <linux/perf_event.h>

#include <cstdint>

#include "libcounters/kernel/system.hpp"

namespace counters::detail {

/// `index` comes from the mapped page: 0 if the event is on no counter, else the register's number
/// plus 1.
inline bool is_on_counter(const volatile perf_event_mmap_page& page, std::uint32_t index) noexcept {
  return index != 0 && page.cap_user_rdpmc;
}

#if defined(__x86_64__)

struct NativeRegisters {
  static constexpr bool kExist = true;
  explicit NativeRegisters(Registers*) noexcept {}

  static bool readable(const volatile perf_event_mmap_page& page, std::uint32_t index) noexcept {
    return is_on_counter(page, index);
  }
  static std::uint64_t counter(std::uint32_t number) noexcept {
    std::uint32_t low;
    std::uint32_t high;
    __asm__ __volatile__("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
    return std::uint64_t{high} << 32 | low;
  }
  static std::uint64_t timer() noexcept { return __builtin_ia32_rdtsc(); }
  static void wait_for_earlier_instructions() noexcept {
    __asm__ __volatile__("lfence" : : : "memory");
  }
};

#elif defined(__aarch64__)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define COUNTERS_LANDING_PAD "hint #36"
#define COUNTERS_ENTRY_SHIFT "4"
#else
#define COUNTERS_LANDING_PAD ""
#define COUNTERS_ENTRY_SHIFT "3"
#endif

struct NativeRegisters {
  static constexpr bool kExist = true;
  explicit NativeRegisters(Registers*) noexcept {}

  /// Arm's driver publishes an index only while user access is on.
  static bool readable(const volatile perf_event_mmap_page&, std::uint32_t index) noexcept {
    return index - 1 < 32;
  }
  /// The register's number is encoded in the instruction, so this jumps into a table with one
  /// instruction for each of the 32 registers.
  static std::uint64_t counter(std::uint32_t number) noexcept {
    std::uint64_t value;
    __asm__ __volatile__(
        "adr %0, 1f\n add %0, %0, %w1, uxtw #" COUNTERS_ENTRY_SHIFT
        "\n br %0\n"
        ".p2align 4\n 1:\n"
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30"
        "\n" COUNTERS_LANDING_PAD
        "\n mrs %0, pmevcntr\\n\\()_el0\n b 2f\n"
        ".p2align " COUNTERS_ENTRY_SHIFT "\n .endr\n" COUNTERS_LANDING_PAD
        "\n mrs %0, pmccntr_el0\n 2:"
        : "=&r"(value)
        : "r"(number)
        : "memory");
    return value;
  }
  static std::uint64_t timer() noexcept {
    std::uint64_t value;
    __asm__ __volatile__("mrs %0, cntvct_el0" : "=r"(value));
    return value;
  }
  static void wait_for_earlier_instructions() noexcept {
    __asm__ __volatile__("isb" : : : "memory");
  }
};

#else

struct NativeRegisters {
  static constexpr bool kExist = false;
  explicit NativeRegisters(Registers*) noexcept {}
  static bool readable(const volatile perf_event_mmap_page&, std::uint32_t) { return false; }
  static std::uint64_t counter(std::uint32_t) noexcept { return 0; }
  static std::uint64_t timer() noexcept { return 0; }
  static void wait_for_earlier_instructions() noexcept {}
};

#endif

/// The interface of NativeRegisters, implemented on System::registers().
class SeamRegisters {
 public:
  explicit SeamRegisters(Registers* registers) noexcept : registers_(registers) {}
  static bool readable(const volatile perf_event_mmap_page& page, std::uint32_t index) noexcept {
    return is_on_counter(page, index);
  }
  std::uint64_t counter(std::uint32_t number) const noexcept { return registers_->counter(number); }
  std::uint64_t timer() const noexcept { return registers_->timer(); }
  static void wait_for_earlier_instructions() noexcept {}

 private:
  Registers* registers_;
};

}  // namespace counters::detail
