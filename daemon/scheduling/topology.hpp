// The machine's physical cores, and which of their CPUs runs may get.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace counters::service {

struct Core {
  std::vector<int> cpus;    ///< All its logical CPUs, sorted.
  std::vector<int> usable;  ///< Those that runs may get; possibly none.
  int kind = 0;             ///< On a hybrid machine, higher is faster.
  int package = 0;
  bool isolated = false;
};

/// The cores of this machine. Runs may get `wanted`, or if that is empty, the CPUs of the calling
/// thread and the isolated ones. Throws an INVALID Failure for a CPU outside the cpuset.
std::vector<Core> read_cores(const std::vector<int>& wanted);

/// The cores of a machine in hwloc's notation, such as `pack:2 core:8 pu:2`; all usable.
std::vector<Core> synthetic_cores(const std::string& description);

/// Sets each core's kind, by its PMU and on Arm its MIDR. `root` holds `sys`.
void classify_cores(std::vector<Core>& cores, const std::filesystem::path& root);

std::vector<int> usable_cpus(const std::vector<Core>& cores);

}  // namespace counters::service
