#include "timing.hpp"

#include <sched.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <numeric>
#include <random>
#include <system_error>

namespace counters::bench {
namespace {

std::chrono::duration<double> time_calls(Call call, std::size_t repeats) {
  kernels::Sum result;
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t i = 0; i < repeats; ++i) call.function(call.data, call.count, &result);
  return std::chrono::steady_clock::now() - start;
}

}  // namespace

void pin_to_current_core() {
  cpu_set_t cores;
  CPU_ZERO(&cores);
  const int core = sched_getcpu();
  CPU_SET(core, &cores);
  if (sched_setaffinity(0, sizeof cores, &cores) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot pin to one core");
  }
}

std::vector<Seconds> time_rounds(std::span<const Call> calls, std::size_t repeats,
                                 std::size_t rounds) {
  std::vector<Seconds> samples(calls.size());
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  std::mt19937 random(std::random_device{}());
  for (std::size_t round = 0; round < rounds; ++round) {
    std::shuffle(order.begin(), order.end(), random);
    for (const std::size_t i : order) {
      time_calls(calls[i], repeats / 8);
      samples[i].push_back(time_calls(calls[i], repeats).count() / static_cast<double>(repeats));
    }
  }
  return samples;
}

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return values[values.size() / 2];
}

double speed_ratio(const Seconds& own, const Seconds& other) {
  std::vector<double> ratios;
  for (std::size_t round = 0; round < own.size(); ++round)
    ratios.push_back(other[round] / own[round]);
  return median(ratios);
}

}  // namespace counters::bench
