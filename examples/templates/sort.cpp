// One template at four types: sort ELEMENTS
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

// Inlined, it would be part of its callers' cost.
template <typename Value>
[[gnu::noinline]] void insertion_sort(std::vector<Value>& values) {
  for (std::size_t next = 1; next < values.size(); ++next) {
    for (std::size_t at = next; at > 0 && values[at] < values[at - 1]; --at) {
      std::swap(values[at], values[at - 1]);
    }
  }
}

template <typename Make>
auto least_of(std::size_t elements, const Make& make) {
  std::vector<decltype(make(0U))> values(elements);
  std::uint32_t state = 1;
  for (auto& value : values) value = make((state = state * 1664525 + 1013904223) >> 16);
  insertion_sort(values);
  return values.at(0);
}

int main(int argc, char** argv) {
  const std::size_t elements = argc > 1 ? strtoul(argv[1], nullptr, 10) : 1000;
  printf("%d %g %u %s\n", least_of(elements, [](unsigned n) { return int(n); }),
         least_of(elements, [](unsigned n) { return n / 2.0; }),
         least_of(elements, [](unsigned n) { return std::pair(n / 256, n % 256); }).first,
         least_of(elements, [](unsigned n) { return std::to_string(n); }).c_str());
}
