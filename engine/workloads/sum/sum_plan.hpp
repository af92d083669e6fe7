// From a request for a sum to what will be executed. Nothing here allocates or measures.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"
#include "engine/memory.hpp"
#include "kernels/input.hpp"

namespace counters::engine {

inline constexpr std::size_t kMaxSizes = 64;

struct SumPlan {
  /// Throws an INVALID Failure that names the valid or nearest choices.
  explicit SumPlan(v1::RunSpec request);

  /// The named cases, with nothing measured: for each size, each variant.
  std::vector<v1::Case> cases() const;
  /// The most memory that the run keeps resident at once, page tables included.
  std::uint64_t resident_bytes() const;
  /// Throws an INVALID Failure if the run cannot fit.
  void check_memory(const MemoryRoom& room) const;

  v1::RunSpec spec;  ///< The request with its defaults spelled out, and `simd` resolved.
  kernels::ElementType type;
  kernels::Fill fill;
  std::vector<kernels::Kernel> variants;
  std::string events;  ///< For a Group. It always has task-clock.
};

}  // namespace counters::engine
