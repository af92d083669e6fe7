// The sum kernels and their run-time dispatch. Measuring them is the engine's job.
#pragma once

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "kernels/kernel.hpp"

namespace counters::kernels {

std::size_t element_bytes(ElementType type);
bool is_integer(ElementType type);

/// The variants that exist for `type` and that this CPU can run: `unoptimized`, `checked`,
/// `scalar`, `auto`, then the tuned ones from narrowest to widest.
std::vector<Kernel> available_kernels(ElementType type);

/// The tuned variant that `simd` names, or `auto` on a CPU that has none.
std::string_view best_variant();

/// The sum of consecutive slices, as one kernel call over all of them would report it.
/// `counts_overflows` says that the parts come from `checked`.
Sum combine(ElementType type, std::span<const Sum> parts, bool counts_overflows);

}  // namespace counters::kernels
