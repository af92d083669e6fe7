// The integer loop that counts the adds that wrap.
#include "kernels/plain.hpp"

namespace counters::kernels {

template <typename T>
void sum_checked(const void* data, std::size_t count, Sum* result) {
  const T* elements = static_cast<const T*>(data);
  T total = 0;
  std::uint64_t overflows = 0;
  for (std::size_t i = 0; i < count; ++i) {
    total += elements[i];
    // Adding the carry, rather than branching on it, keeps the path independent of the data.
    overflows += total < elements[i];
  }
  *result = {.integer = total, .overflows = overflows};
}

template void sum_checked<std::uint8_t>(const void*, std::size_t, Sum*);
template void sum_checked<std::uint32_t>(const void*, std::size_t, Sum*);
template void sum_checked<std::uint64_t>(const void*, std::size_t, Sum*);

}  // namespace counters::kernels
