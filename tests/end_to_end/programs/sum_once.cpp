// Calls one kernel once, for Valgrind to count: sum-once TYPE VARIANT BYTES
#include <cstdlib>
#include <map>
#include <string>

#include "kernels/input.hpp"

int main(int argc, char** argv) {
  using namespace counters::kernels;
  if (argc != 4) return 2;
  const ElementType type = std::map<std::string, ElementType>{
      {"u8", ElementType::kU8},
      {"u64", ElementType::kU64},
      {"f32",
       ElementType::kF32}}.at(argv[1]);
  const std::size_t bytes = std::stoul(argv[3]);
  for (const Kernel& kernel : available_kernels(type)) {
    if (kernel.variant != argv[2]) continue;
    void* data = std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096);
    fill(type, Fill::kRandom, 0, bytes / element_bytes(type), data);
    Sum sum;
    kernel.function(data, bytes / element_bytes(type), &sum);
    std::free(data);
    return 0;
  }
  return 3;  // Valgrind's CPU lacks the variant.
}
