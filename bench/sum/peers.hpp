// What the tuned kernel is compared with, all built with -O3 -march=native.
#pragma once

#include "kernels/sum.hpp"

namespace counters::bench {

struct Peers {
  kernels::KernelFunction accumulate;
  kernels::KernelFunction eigen;
  /// Loads every byte into the widest registers and adds nothing. Needs 64-byte alignment and
  /// a multiple of 1 KiB.
  kernels::KernelFunction loads_only;
};

Peers peers(kernels::ElementType type);

}  // namespace counters::bench
