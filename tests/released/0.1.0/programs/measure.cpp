// Counts the making and summing of a vector, in total and per element, from C++17.
#include <counters/counters.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main(int argc, char** argv) try {
  constexpr std::size_t kElements = 4'000'000;
  counters::Group group(argc > 1 ? argv[1] : counters::kDefaultEvents,
                        counters::Flags::kEstimateCycles);

  const counters::Reading reading = group.measure([] {
    std::vector<unsigned> numbers(kElements, 1);
    counters::do_not_optimize(numbers);
    return std::accumulate(numbers.begin(), numbers.end(), 0U);
  });

  std::cout << reading << '\n' << reading.per(kElements);
  if (const auto ipc = reading.ipc()) std::cout << "IPC " << *ipc << '\n';
} catch (const counters::Error& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
