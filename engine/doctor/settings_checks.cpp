#include <fmt/format.h>

#include "base/quantities.hpp"
#include "engine/doctor/checks.hpp"
#include "engine/doctor/doctor.hpp"

namespace counters::engine {
namespace {

void check_frequency_settings(const Path& root, v1::Diagnosis& diagnosis) {
  const v1::Host& host = diagnosis.host();
  const char* hidden = host.virtual_machine() ? "only the hypervisor knows" : "there is no cpufreq";
  if (!host.has_governor()) {
    add_check(diagnosis, "governor", Check::UNKNOWN, hidden);
  } else if (host.governor() == "performance") {
    add_check(diagnosis, "governor", Check::OK, "performance, by " + host.frequency_driver());
  } else {
    add_check(diagnosis, "governor", Check::DISTURBING,
              fmt::format("{}, by {}: the clock follows the load", host.governor(),
                          host.frequency_driver()),
              "cpupower frequency-set -g performance");
  }
  const bool is_intel =
      read_number(root / "sys/devices/system/cpu/intel_pstate/no_turbo").has_value();
  if (!host.has_boost()) {
    add_check(diagnosis, "boost", Check::UNKNOWN, hidden);
  } else if (!host.boost()) {
    add_check(diagnosis, "boost", Check::OK, "off");
  } else {
    add_check(diagnosis, "boost", Check::DISTURBING, "on: the clock follows heat and other cores",
              is_intel ? "echo 1 > /sys/devices/system/cpu/intel_pstate/no_turbo"
                       : "echo 0 > /sys/devices/system/cpu/cpufreq/boost");
  }
}

void check_sharing(const Path& root, v1::Diagnosis& diagnosis) {
  const v1::Host& host = diagnosis.host();
  if (host.virtual_machine()) {
    add_check(diagnosis, "hypervisor", Check::DISTURBING,
              "this is a virtual machine: other guests may share its cores and caches unseen",
              "use a dedicated host, or compare only cases of one run, which are interleaved");
  }
  if (!host.has_smt()) {
    add_check(diagnosis, "SMT", Check::UNKNOWN, "the kernel does not say");
  } else if (!host.smt()) {
    add_check(diagnosis, "SMT", Check::OK, "no CPU here shares a core");
  } else {
    add_check(diagnosis, "SMT", Check::DISTURBING,
              "on: other programs can run on the idle half of a leased core",
              "echo off > /sys/devices/system/cpu/smt/control");
  }
  const std::vector<int> isolated = read_cpus(root / "sys/devices/system/cpu/isolated");
  if (isolated.empty()) {
    add_check(diagnosis, "isolation", Check::DISTURBING,
              "no CPU is isolated, so other programs can run on a leased core",
              "boot with isolcpus=LIST; runs then prefer those CPUs");
  } else {
    add_check(diagnosis, "isolation", Check::OK, "CPUs " + format_cpu_list(isolated));
  }
}

void check_throttling(const Path& root, int cpu, v1::Diagnosis& diagnosis) {
  const auto count = read_number(cpu_directory(root, cpu) / "thermal_throttle/core_throttle_count");
  if (!count) {
    add_check(diagnosis, "heat", Check::UNKNOWN, "the kernel keeps no count of thermal throttling");
  } else if (*count == 0) {
    add_check(diagnosis, "heat", Check::OK, "no thermal throttling since boot");
  } else {
    add_check(diagnosis, "heat", Check::DISTURBING,
              fmt::format("CPU {} was throttled {} times since boot", cpu, *count),
              "improve the cooling, or turn boost off");
  }
  const std::vector<Path> cgroups = cgroup_directories(root, "cpu");
  if (cgroups.empty())
    return add_check(diagnosis, "CPU quota", Check::UNKNOWN, "no cgroup is visible");
  for (const Path& cgroup : cgroups) {
    if (read_number(cgroup / "cpu.max") > 0 || read_number(cgroup / "cpu.cfs_quota_us") > 0) {
      return add_check(diagnosis, "CPU quota", Check::DISTURBING,
                       "a cgroup limits CPU time, and stops the run when that is used up",
                       "limit by CPUs instead (docker --cpuset-cpus, systemd AllowedCPUs=)");
    }
  }
  add_check(diagnosis, "CPU quota", Check::OK, "none");
}

}  // namespace

void check_settings(const Path& root, int cpu, v1::Diagnosis& diagnosis) {
  if (!diagnosis.host().core_pmus().empty() &&
      read_number(root / "proc/sys/kernel/nmi_watchdog") == 1) {
    add_check(diagnosis, "NMI watchdog", Check::LIMITED, "it holds one hardware counter",
              "sysctl kernel.nmi_watchdog=0");
  }
  check_frequency_settings(root, diagnosis);
  check_sharing(root, diagnosis);
  check_throttling(root, cpu, diagnosis);
}

}  // namespace counters::engine
