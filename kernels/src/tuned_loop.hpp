// The tuned sum. tuned.cpp includes this file once for each Highway target, so it has no guard.
#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "plain_loop.hpp"
#include "tuned.hpp"

#if HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128
HWY_BEFORE_NAMESPACE();
namespace counters::kernels::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
using Tag = hn::ScalableTag<T>;
template <typename T>
using Vector = hn::Vec<Tag<T>>;

template <typename T>
constexpr std::size_t kLanes = HWY_LANES(T);
/// The elements that one turn of the main loop adds.
template <typename T>
constexpr std::size_t kStep = (kAccumulators * kLanes<T>);
/// The elements that one turn of the outermost loop adds: a step, or for f32 a block of steps.
template <typename T>
constexpr std::size_t kPeriod = (std::is_same_v<T, float> ? kF32BlockSteps : 1) * kStep<T>;

/// Adds the aligned vector at `elements` to `total`.
template <typename T>
HWY_INLINE void accumulate(Vector<T>& total, const T* elements) {
  total = hn::Add(total, hn::Load(Tag<T>(), elements));
#if HWY_ARCH_X86 && HWY_COMPILER_GCC_ACTUAL
  // GCC 12 otherwise keeps each total in two registers, one for the intrinsic's lane type and one
  // for the vector's, and copies between them on every step. Volatile keeps the loads in
  // address order, which gives steadier throughput from the last-level cache.
  asm volatile("" : "+v"(total.raw));
#endif
}

/// The lane totals of `steps` steps, at least one, from aligned `elements`.
template <typename T>
HWY_INLINE Vector<T> add_steps(const T* elements, std::size_t steps) {
  static_assert(kAccumulators == 8);
  const T* const end = elements + steps * kStep<T>;
  Vector<T> totals[kAccumulators];
#pragma GCC unroll 8
  for (auto& total : totals) total = hn::Zero(Tag<T>());
  do {
#pragma GCC unroll 8
    for (std::size_t i = 0; i < kAccumulators; ++i) accumulate(totals[i], elements + i * kLanes<T>);
    elements += kStep<T>;
  } while (elements != end);
  return hn::Add(hn::Add(hn::Add(totals[0], totals[1]), hn::Add(totals[2], totals[3])),
                 hn::Add(hn::Add(totals[4], totals[5]), hn::Add(totals[6], totals[7])));
}

/// Adds `part` to the running lane totals, which for f32 are doubles.
template <typename T>
HWY_INLINE void gather(Vector<Total<T>>& total, Vector<T> part) {
  if constexpr (std::is_same_v<T, float>) {
    const hn::Half<Tag<T>> half;
    total = hn::Add(total, hn::Add(hn::PromoteTo(Tag<double>(), hn::LowerHalf(half, part)),
                                   hn::PromoteTo(Tag<double>(), hn::UpperHalf(half, part))));
  } else {
    total = hn::Add(total, part);
  }
}

template <typename T>
HWY_INLINE Sum reduce(Vector<T> total) {
  if constexpr (std::is_same_v<T, std::uint8_t>) {
    // SumOfLanes does not take bytes.
    const auto wide = hn::SumOfLanes(Tag<std::uint64_t>(), hn::SumsOf8(total));
    return {.integer = static_cast<T>(hn::GetLane(wide))};
  } else if constexpr (std::is_integral_v<T>) {
    return {.integer = hn::GetLane(hn::SumOfLanes(Tag<T>(), total))};
  } else {
    return {.real = hn::GetLane(hn::SumOfLanes(Tag<T>(), total))};
  }
}

template <typename T>
HWY_NOINLINE void sum_tuned(const void* data, std::size_t count, Sum* result) {
  if (HWY_UNLIKELY(count < kLanes<T>)) return plain_loop<T>(data, count, result);

  const Tag<T> tag;
  const T* next = static_cast<const T*>(data);
  auto total = hn::Zero(Tag<Total<T>>());

  // A load that spans two cache lines costs double, so reach a vector boundary first. Head and
  // tail each load a whole vector that lies inside the input, and mask what others add.
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % kLanes<T>;
  if (head != 0) {
    gather<T>(total, hn::IfThenElseZero(hn::FirstN(tag, head), hn::LoadU(tag, next)));
    next += head;
    count -= head;
  }
  if constexpr (std::is_same_v<T, float>) {
    for (; count >= kPeriod<T>; count -= kPeriod<T>, next += kPeriod<T>) {
      gather<T>(total, add_steps(next, kF32BlockSteps));
    }
  }
  if (const std::size_t steps = count / kStep<T>; HWY_LIKELY(steps != 0)) {
    gather<T>(total, add_steps(next, steps));
    next += steps * kStep<T>;
    count %= kStep<T>;
  }
  for (; count >= kLanes<T>; count -= kLanes<T>, next += kLanes<T>) {
    gather<T>(total, hn::Load(tag, next));
  }
  if (count != 0) {
    const std::size_t overlap = kLanes<T> - count;
    gather<T>(total, hn::IfThenZeroElse(hn::FirstN(tag, overlap), hn::LoadU(tag, next - overlap)));
  }
  *result = reduce<Total<T>>(total);
}

}  // namespace counters::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
