// The plain loop, compiled at -O0 in every build type.
#include "kernels/plain_loop.hpp"

namespace counters::kernels {

template <typename T>
void sum_unoptimized(const void* data, std::size_t count, Sum* result) {
  plain_loop<T>(data, count, result);
}

template void sum_unoptimized<std::uint8_t>(const void*, std::size_t, Sum*);
template void sum_unoptimized<std::uint32_t>(const void*, std::size_t, Sum*);
template void sum_unoptimized<std::uint64_t>(const void*, std::size_t, Sum*);
template void sum_unoptimized<float>(const void*, std::size_t, Sum*);
template void sum_unoptimized<double>(const void*, std::size_t, Sum*);

}  // namespace counters::kernels
