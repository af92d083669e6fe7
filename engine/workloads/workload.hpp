// What a run measures. Each kind has a folder here, and a case label in plan_workload().
#pragma once

#include <cstdint>
#include <vector>

#include "engine/host/memory.hpp"
#include "engine/process/command_setting.hpp"
#include "engine/workloads/held_cores.hpp"

namespace counters::engine {

/// A request that has been checked. Constructing a Workload allocates little, and touches none of
/// the files that the request names.
class Workload {
 public:
  virtual ~Workload() = default;

  /// The named cases, with nothing measured.
  virtual std::vector<v1::Case> cases() const = 0;

  /// The most memory that the workload keeps resident at once; 0 if that is not known beforehand.
  virtual std::uint64_t resident_bytes() const { return 0; }
  /// Throws an INVALID Failure if the workload does not fit in the available memory.
  virtual void check_memory(const MemoryRoom& /*room*/) const {}
  /// A workload that does not pin its threads needs cores among which the kernel balances load.
  virtual bool pins_its_threads() const { return false; }

  /// Returns a run with its state, host, cases, warnings and comparison. Throws Failure if nothing
  /// can be reported. Pins the calling thread. The process must start no other child during the
  /// call.
  virtual v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                          const ProgressSink& progress) const = 0;

  v1::RunSpec spec;  ///< The request, with its defaults spelled out. It says which cores to lease.

 protected:
  explicit Workload(v1::RunSpec request) : spec(std::move(request)) {}
  Workload(const Workload&) = default;
  Workload(Workload&&) = default;
};

}  // namespace counters::engine
