// Times several functions side by side, so that drift in the machine reaches all of them alike.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "kernels/sum.hpp"

namespace counters::bench {

struct Call {
  kernels::KernelFunction function;
  const void* data;
  std::size_t count;
};

/// Keeps this thread on the core that it is running on. Throws std::system_error.
void pin_to_current_core();

/// What one call took in each round.
using Seconds = std::vector<double>;

/// Times each call in each of `rounds` rounds, in shuffled order. A sample times `repeats` calls,
/// after an eighth as many to warm up.
std::vector<Seconds> time_rounds(std::span<const Call> calls, std::size_t repeats,
                                 std::size_t rounds);

double median(std::vector<double> values);
/// How many times faster `own` is: the median of the rounds' ratios.
double speed_ratio(const Seconds& own, const Seconds& other);

}  // namespace counters::bench
