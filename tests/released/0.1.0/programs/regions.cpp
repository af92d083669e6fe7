// Splits a program's counts by phase, across calls and threads.
#include <algorithm>
#include <counters/counters.hpp>
#include <iostream>
#include <random>
#include <thread>
#include <vector>

namespace {

std::vector<unsigned> generate() {
  const counters::Region region("generate");
  std::vector<unsigned> numbers(250'000);
  std::generate(numbers.begin(), numbers.end(), std::minstd_rand());
  return numbers;
}

void job() {
  const counters::Region region("job");
  std::vector<unsigned> numbers = generate();
  const counters::Region sorting("sort");
  std::sort(numbers.begin(), numbers.end());
  counters::do_not_optimize(numbers);
}

}  // namespace

int main() {
  counters::configure_regions("page-faults,task-clock");  // Optional: the default adds IPC.
  std::thread other(job);
  job();
  job();
  other.join();
  std::cout << counters::regions_text();
}
