// From a request for a sum to what will be executed. Nothing here allocates or measures.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "engine/workloads/workload.hpp"
#include "kernels/input.hpp"

namespace counters::engine {

inline constexpr std::size_t kMaxSizes = 64;

struct SumPlan final : Workload {
  /// Throws an INVALID Failure that names the valid or nearest choices.
  explicit SumPlan(v1::RunSpec request);

  /// For each size, each variant.
  std::vector<v1::Case> cases() const override;
  /// Page tables included.
  std::uint64_t resident_bytes() const override;
  void check_memory(const MemoryRoom& room) const override;
  bool pins_its_threads() const override { return true; }
  /// It starts threads and may map gigabytes, so it belongs in a process of its own.
  v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                  const ProgressSink& progress) const override;

  kernels::ElementType type;
  kernels::Fill fill;
  std::vector<kernels::Kernel> variants;
  std::string events;  ///< For a Group. It always has task-clock.
};

}  // namespace counters::engine
