// Turns a request for a sum into a plan of what to execute. Planning neither allocates the input
// nor measures.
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

  /// One case for each size and variant, grouped by size.
  std::vector<v1::Case> cases() const override;
  /// Page tables included.
  std::uint64_t resident_bytes() const override;
  void check_memory(const MemoryRoom& room) const override;
  bool pins_its_threads() const override { return true; }
  /// Starts threads and may map gigabytes, so call it in a process of its own.
  v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                  const ProgressSink& progress) const override;

  kernels::ElementType type;
  kernels::Fill fill;
  std::vector<kernels::Kernel> variants;
  std::string events;  ///< The event list to open a Group with. It always includes task-clock.
};

}  // namespace counters::engine
