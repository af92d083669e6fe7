#include "peers.hpp"

#include <Eigen/Core>
#include <cstdint>
#include <numeric>
#include <type_traits>

namespace counters::bench {
namespace {

using kernels::ElementType;
using kernels::Sum;

#if defined(__AVX512F__)
constexpr std::size_t kVectorBytes = 64;
#elif defined(__AVX__)
constexpr std::size_t kVectorBytes = 32;
#else
constexpr std::size_t kVectorBytes = 16;
#endif
using Vector [[gnu::vector_size(kVectorBytes), gnu::may_alias]] = std::uint64_t;

template <typename T>
Sum as_sum(T total) {
  if constexpr (std::is_integral_v<T>) {
    return {.integer = total};
  } else {
    return {.real = total};
  }
}

template <typename T>
void accumulate(const void* data, std::size_t count, Sum* result) {
  const T* elements = static_cast<const T*>(data);
  *result = as_sum(std::accumulate(elements, elements + count, T{0}));
}

template <typename T>
void eigen(const void* data, std::size_t count, Sum* result) {
  using Elements = Eigen::Map<const Eigen::Array<T, Eigen::Dynamic, 1>, Eigen::Aligned64>;
  *result = as_sum(Elements(static_cast<const T*>(data), static_cast<Eigen::Index>(count)).sum());
}

template <typename T>
void loads_only(const void* data, std::size_t count, Sum* /*result*/) {
  constexpr std::size_t kUnroll = 16;
  // Volatile obliges the compiler to make each load, though nothing uses it.
  const auto* next = static_cast<const volatile Vector*>(data);
  const auto* const end = next + count * sizeof(T) / kVectorBytes;
  for (; next != end; next += kUnroll) {
#pragma GCC unroll 16
    for (std::size_t i = 0; i < kUnroll; ++i) {
      [[maybe_unused]] const Vector loaded = next[i];
    }
  }
}

template <typename T>
constexpr Peers kPeers{accumulate<T>, eigen<T>, loads_only<T>};

}  // namespace

Peers peers(ElementType type) {
  switch (type) {
    case ElementType::kU8:
      return kPeers<std::uint8_t>;
    case ElementType::kU32:
      return kPeers<std::uint32_t>;
    case ElementType::kU64:
      return kPeers<std::uint64_t>;
    case ElementType::kF32:
      return kPeers<float>;
    case ElementType::kF64:
      break;
  }
  return kPeers<double>;
}

}  // namespace counters::bench
