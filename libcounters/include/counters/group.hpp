// Counting events around a piece of code.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>

#include "counters/export.h"
#include "counters/reading.hpp"

namespace counters {

inline constexpr std::string_view kDefaultEvents = "cycles,instructions,page-faults,task-clock";

enum class Flags : std::uint64_t {
  kNone = 0,
  kChildren = 1,          ///< Also count the threads and processes started after the open.
  kEstimateCycles = 2,    ///< Where cycles cannot be counted, estimate them.
  kSubtractOverhead = 4,  ///< Take the cost of an empty span off each span.
  kNoUserReads = 8,       ///< Always read counters with read(2).
};

constexpr Flags operator|(Flags a, Flags b) {
  return static_cast<Flags>(static_cast<std::uint64_t>(a) | static_cast<std::uint64_t>(b));
}

/// Makes the compiler compute `value`, and assume that it was read.
template <typename T>
inline void do_not_optimize(const T& value) noexcept {
  if constexpr (std::is_scalar_v<T>) {
    __asm__ __volatile__("" : : "r,m"(value) : "memory");
  } else {
    __asm__ __volatile__("" : : "r"(std::addressof(value)) : "memory");
  }
}

/// Makes the compiler compute `value`, and assume that it was read and changed.
template <typename T, typename = std::enable_if_t<!std::is_const_v<T>>>
inline void do_not_optimize(T& value) noexcept {
  if constexpr (std::is_integral_v<T> || std::is_pointer_v<T>) {
    __asm__ __volatile__("" : "+r"(value) : : "memory");
  } else {
    __asm__ __volatile__("" : : "r"(std::addressof(value)) : "memory");
  }
}

/// Makes the compiler finish pending stores, and forget what it knew of memory.
inline void clobber_memory() noexcept { __asm__ __volatile__("" : : : "memory"); }

/// Counts the thread that opened it. If the group is started or stopped on another thread, or after
/// a fork, its reading has a reason in place of values. A group that was moved from may only be
/// assigned to or destroyed.
class COUNTERS_API Group {
 public:
  Group() : Group(kDefaultEvents) {}
  explicit Group(Flags flags) : Group(kDefaultEvents, flags) {}
  /// `events` is a comma-separated list. Throws Error for an unknown event name.
  explicit Group(std::string_view events, Flags flags = Flags::kNone);
  Group(Group&&) noexcept;
  Group& operator=(Group&&) noexcept;
  ~Group();

  // start(), stop(), pause() and resume() neither allocate nor lock. Failures show in the reading.
  /// Forgets earlier spans and begins one.
  void start() noexcept;
  /// Ends the span, if one is open.
  COUNTERS_BIND_NOW void stop() noexcept;
  void pause() noexcept { stop(); }
  /// Begins a span that adds to the spans since start(). Does nothing if a span is open.
  void resume() noexcept;

  /// The total of the spans since start(). The reading has no values while a span is open.
  /// Allocates only if the caller still holds four earlier readings, or if a value gets a new
  /// reason.
  Reading reading() const;
  /// What an empty span reads: the median of several, measured at the open.
  Reading overhead() const;
  /// Whether hardware counters are read without a system call.
  bool uses_user_reads() const noexcept;

  /// Counts one call of `work`, whose result is kept from being optimised away.
  template <typename Work>
  Reading measure(Work&& work) {
    {
      const Span span(*this);
      if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
        std::forward<Work>(work)();
      } else {
        do_not_optimize(std::forward<Work>(work)());
      }
    }
    return reading();
  }

 private:
  struct Span {
    explicit Span(Group& measured) noexcept : group(measured) { group.start(); }
    Span(const Span&) = delete;
    ~Span() { group.stop(); }
    Group& group;
  };

  friend struct detail::Access;
  struct Impl;
  explicit Group(std::unique_ptr<Impl> impl);
  std::unique_ptr<Impl> impl_;
};

}  // namespace counters
