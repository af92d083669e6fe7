// The plain loop, vectorised by the compiler for the baseline instruction set.
#include "kernels/plain_loop.hpp"

namespace counters::kernels {

template <typename T>
void sum_auto(const void* data, std::size_t count, Sum* result) {
  plain_loop<T>(data, count, result);
}

template void sum_auto<std::uint8_t>(const void*, std::size_t, Sum*);
template void sum_auto<std::uint32_t>(const void*, std::size_t, Sum*);
template void sum_auto<std::uint64_t>(const void*, std::size_t, Sum*);
template void sum_auto<float>(const void*, std::size_t, Sum*);
template void sum_auto<double>(const void*, std::size_t, Sum*);

}  // namespace counters::kernels
