// The one loop behind `unoptimized`, `scalar` and `auto`, which differ in compiler flags alone.
#pragma once

#include "kernels/plain.hpp"

namespace counters::kernels {

/// Always inlined, even at -O0: a shared copy would carry one variant's flags into the others.
template <typename T>
[[gnu::always_inline]] inline void plain_loop(const void* data, std::size_t count, Sum* result) {
  const T* elements = static_cast<const T*>(data);
  Total<T> total = 0;
  for (std::size_t i = 0; i < count; ++i) total += elements[i];
  if constexpr (std::is_integral_v<T>) {
    *result = {.integer = total};
  } else {
    *result = {.real = total};
  }
}

}  // namespace counters::kernels
