// What a run measures. Each kind has a folder here, and a case label in plan_workload().
#pragma once

#include <cstdint>
#include <vector>

#include "engine/host/memory.hpp"
#include "engine/process/command_setting.hpp"
#include "engine/workloads/held_cores.hpp"

namespace counters::engine {

/// A request that has been checked. Making one allocates little and touches no file that it names.
class Workload {
 public:
  virtual ~Workload() = default;

  /// The named cases, with nothing measured.
  virtual std::vector<v1::Case> cases() const = 0;

  /// The most memory that it keeps resident at once; 0 if that is not known beforehand.
  virtual std::uint64_t resident_bytes() const { return 0; }
  /// Throws an INVALID Failure if it cannot fit.
  virtual void check_memory(const MemoryRoom& /*room*/) const {}
  /// If not, it needs cores over which the kernel spreads threads.
  virtual bool pins_its_threads() const { return false; }

  /// A run with its state, host, cases, warnings and comparison. Throws Failure if nothing can be
  /// reported. It pins the calling thread, and the process must start no other child meanwhile.
  virtual v1::Run measure(HeldCores& cores, const CommandSetting& setting,
                          const ProgressSink& progress) const = 0;

  v1::RunSpec spec;  ///< The request, with its defaults spelled out. It says which cores to lease.

 protected:
  explicit Workload(v1::RunSpec request) : spec(std::move(request)) {}
  Workload(const Workload&) = default;
  Workload(Workload&&) = default;
};

}  // namespace counters::engine
