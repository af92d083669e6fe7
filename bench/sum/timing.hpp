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

/// The median seconds that each call takes, over `rounds` rounds in shuffled order. A sample
/// times `repeats` calls, after an eighth as many to warm up.
std::vector<double> median_seconds(std::span<const Call> calls, std::size_t repeats,
                                   std::size_t rounds);

}  // namespace counters::bench
