// The kernels written for each instruction set.
#pragma once

#include <vector>

#include "kernels/kernel.hpp"

namespace counters::kernels {

/// The tuned kernels that this CPU can run, from narrowest to widest.
std::vector<Kernel> tuned_kernels(ElementType type);

}  // namespace counters::kernels
