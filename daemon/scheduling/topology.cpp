#include "daemon/scheduling/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <memory>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "engine/host/affinity.hpp"
#include "engine/host/system_files.hpp"

namespace counters::service {
namespace {

using Topology = std::unique_ptr<hwloc_topology, decltype(&hwloc_topology_destroy)>;

Topology load_topology(const std::string& synthetic) {
  hwloc_topology_t raw = nullptr;
  const bool is_made = hwloc_topology_init(&raw) == 0;
  Topology topology(raw, hwloc_topology_destroy);
  // Include CPUs outside the cpuset, which may be siblings of ours. Keep hwloc from moving this
  // thread around, which would disturb leased cores.
  constexpr auto kFlags =
      HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED | HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING;
  if (!is_made || hwloc_topology_set_flags(raw, kFlags) != 0 ||
      hwloc_topology_set_cache_types_filter(raw, HWLOC_TYPE_FILTER_KEEP_NONE) != 0 ||
      (!synthetic.empty() && hwloc_topology_set_synthetic(raw, synthetic.c_str()) != 0) ||
      hwloc_topology_load(raw) != 0) {
    throw Failure(Failure::kInternal, "hwloc cannot read the topology: {}", errno_text());
  }
  return topology;
}

std::vector<int> bitmap_cpus(hwloc_const_bitmap_t bitmap) {
  std::vector<int> cpus;
  for (int cpu = hwloc_bitmap_first(bitmap); cpu >= 0; cpu = hwloc_bitmap_next(bitmap, cpu)) {
    cpus.push_back(cpu);
  }
  return cpus;
}

std::vector<int> common_cpus(const std::vector<int>& a, const std::vector<int>& b) {
  std::vector<int> both;
  std::ranges::set_intersection(a, b, std::back_inserter(both));
  return both;
}

std::vector<int> cpus_without(const std::vector<int>& all, const std::vector<int>& removed) {
  std::vector<int> rest;
  std::ranges::set_difference(all, removed, std::back_inserter(rest));
  return rest;
}

std::vector<Core> cores_of(hwloc_topology* topology, const std::vector<int>& usable,
                           const std::vector<int>& isolated) {
  std::vector<Core> cores;
  const int depth = hwloc_get_type_or_below_depth(topology, HWLOC_OBJ_CORE);
  for (hwloc_obj_t object = nullptr;
       (object = hwloc_get_next_obj_by_depth(topology, depth, object)) != nullptr;) {
    Core core{.cpus = bitmap_cpus(object->cpuset)};
    if (core.cpus.empty()) continue;
    core.usable = common_cpus(core.cpus, usable);
    const hwloc_obj* package = hwloc_get_ancestor_obj_by_type(topology, HWLOC_OBJ_PACKAGE, object);
    core.package = package != nullptr ? static_cast<int>(package->logical_index) : 0;
    core.isolated = !core.usable.empty() && std::ranges::includes(isolated, core.usable);
    cores.push_back(std::move(core));
  }
  return cores;
}

}  // namespace

std::vector<Core> read_cores(const std::vector<int>& wanted) {
  const Topology topology = load_topology("");
  const std::vector<int> cpuset = bitmap_cpus(hwloc_topology_get_allowed_cpuset(topology.get()));
  const std::vector<int> isolated = engine::read_cpus("/sys/devices/system/cpu/isolated");
  if (const std::vector<int> outside = cpus_without(wanted, cpuset); !outside.empty()) {
    throw Failure(Failure::kInvalid, "CPU {} is offline or outside the cpuset; choose from {}",
                  format_cpu_list(outside), format_cpu_list(cpuset));
  }
  std::vector<int> usable = wanted;
  if (usable.empty()) {
    usable = common_cpus(engine::thread_cpus(), cpuset);
    // The default affinity mask leaves out the isolated CPUs, so add them. A narrower mask was set
    // on purpose, and is kept.
    if (usable.empty() || usable == cpus_without(cpuset, isolated)) usable = cpuset;
  }
  std::vector<Core> cores = cores_of(topology.get(), usable, isolated);
  classify_cores(cores, "/");
  return cores;
}

std::vector<Core> synthetic_cores(const std::string& description) {
  const Topology topology = load_topology(description);
  return cores_of(topology.get(), bitmap_cpus(hwloc_topology_get_allowed_cpuset(topology.get())),
                  {});
}

std::vector<int> usable_cpus(const std::vector<Core>& cores) {
  std::vector<int> cpus;
  for (const Core& core : cores) std::ranges::copy(core.usable, std::back_inserter(cpus));
  std::ranges::sort(cpus);
  return cpus;
}

}  // namespace counters::service
