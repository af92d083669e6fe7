// The tuned sum. tuned.cpp includes this file once for each Highway target, so it has no guard.
#include <hwy/highway.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/plain_loop.hpp"
#include "kernels/tuned_shape.hpp"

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
/// The number of elements that one iteration of the main loop (a step) adds.
template <typename T>
constexpr std::size_t kStep = (kAccumulators * kLanes<T>);
/// The number of elements that one iteration of the outermost loop adds: a step, or for f32 a block
/// of steps.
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

/// Adds one aligned vector to each of `totals`, and returns a pointer past those vectors.
template <typename T, typename... Vectors>
HWY_INLINE const T* add_vectors(const T* elements, Vectors&... totals) {
  ((accumulate(totals, elements), elements += kLanes<T>), ...);
  return elements;
}

/// Adds two aligned vectors so that `first` plus `second` grows by their sum. Returns a pointer
/// past the two vectors.
template <typename T>
HWY_INLINE const T* add_two(const T* elements, Vector<T>& first, Vector<T>& second) {
#if HWY_ARCH_X86 && HWY_NATIVE_FMA
  if constexpr (std::is_floating_point_v<T>) {
    // On AMD Zen the two adders only just keep up with the loads, while the multipliers idle, so do
    // one addition as an FMA. x * 1 + y rounds exactly as x + y does. The compiler must not see the
    // 1, or it would turn the FMA back into an add.
    const Tag<T> tag;
    auto one = hn::Set(tag, 1);
    asm("" : "+v"(one.raw));
    const auto both = hn::MulAdd(hn::Load(tag, elements), one, hn::Load(tag, elements + kLanes<T>));
    second = hn::Add(second, both);
    return elements + 2 * kLanes<T>;
  }
#endif
  return add_vectors(elements, first, second);
}

/// The lane-wise sum of `extra` and of `vectors` aligned vectors at `elements`. Vectors left over
/// after the last full step go into the same accumulators, so they cost no more than other vectors.
template <typename T>
HWY_INLINE Vector<T> add_block(const T* elements, std::size_t vectors, Vector<T> extra) {
  static_assert(kAccumulators == 8);
  // Not an array, which GCC may leave in memory.
  Vector<T> a = hn::Zero(Tag<T>()), b = a, c = a, d = a, e = a, f = a, g = a, h = extra;
  const T* const end = elements + vectors / kAccumulators * kStep<T>;
  while (elements != end) elements = add_two(add_vectors(elements, a, b, c, d, e, f), g, h);
  if (vectors & 4) elements = add_vectors(elements, a, b, c, d);
  if (vectors & 2) elements = add_vectors(elements, e, f);
  if (vectors & 1) add_vectors(elements, g);
  // `h` has been through the most roundings, so it is added late.
  return hn::Add(hn::Add(hn::Add(a, b), hn::Add(c, d)), hn::Add(hn::Add(hn::Add(e, f), g), h));
}

/// Half as many lanes, each the sum of two in double.
HWY_INLINE Vector<double> widen(Vector<float> lanes) {
  const hn::Half<Tag<float>> half;
  return hn::Add(hn::PromoteTo(Tag<double>(), hn::LowerHalf(half, lanes)),
                 hn::PromoteTo(Tag<double>(), hn::UpperHalf(half, lanes)));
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
  auto edges = hn::Zero(tag);

  // A load that spans two cache lines costs double, so reach a vector boundary first. The head and
  // the tail each load a whole vector from inside the input, and mask off the lanes that other
  // loads cover.
  const std::size_t head = -reinterpret_cast<std::uintptr_t>(data) / sizeof(T) % kLanes<T>;
  if (head != 0) {
    edges = hn::IfThenElseZero(hn::FirstN(tag, head), hn::LoadU(tag, next));
    next += head;
    count -= head;
  }
  if (const std::size_t tail = count % kLanes<T>; tail != 0) {
    const auto last = hn::LoadU(tag, next + count - kLanes<T>);
    edges = hn::Add(edges, hn::IfThenZeroElse(hn::FirstN(tag, kLanes<T> - tail), last));
  }
  std::size_t vectors = count / kLanes<T>;
  if constexpr (std::is_same_v<T, float>) {
    constexpr std::size_t kBlock = kF32BlockSteps * kAccumulators;
    auto total = hn::Zero(Tag<double>());
    for (;;) {
      const std::size_t block = std::min(vectors, kBlock);
      total = hn::Add(total, widen(add_block(next, block, edges)));
      vectors -= block;
      if (vectors == 0) break;
      next += kPeriod<T>;
      edges = hn::Zero(tag);
    }
    *result = reduce<double>(total);
  } else {
    *result = reduce<T>(add_block(next, vectors, edges));
  }
}

}  // namespace counters::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
