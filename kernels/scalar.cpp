// The plain loop, optimised with the vectoriser off.
#include "kernels/plain_loop.hpp"

namespace counters::kernels {

template <typename T>
void sum_scalar(const void* data, std::size_t count, Sum* result) {
  plain_loop<T>(data, count, result);
}

template void sum_scalar<std::uint8_t>(const void*, std::size_t, Sum*);
template void sum_scalar<std::uint32_t>(const void*, std::size_t, Sum*);
template void sum_scalar<std::uint64_t>(const void*, std::size_t, Sum*);
template void sum_scalar<float>(const void*, std::size_t, Sum*);
template void sum_scalar<double>(const void*, std::size_t, Sum*);

}  // namespace counters::kernels
