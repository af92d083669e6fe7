#include "engine/host/affinity.hpp"

#include <sched.h>

#include <algorithm>
#include <array>

namespace counters::engine {
namespace {

constexpr int kMaskCpus = 8192;
/// An array, because a single cpu_set_t holds only CPUs 0 to 1023.
using CpuMask = std::array<cpu_set_t, kMaskCpus / CPU_SETSIZE>;

bool set_mask(int thread, const std::vector<int>& cpus) {
  CpuMask mask{};
  for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
  return sched_setaffinity(thread, sizeof mask, mask.data()) == 0;
}

}  // namespace

std::vector<int> thread_cpus(int thread) {
  CpuMask mask{};
  std::vector<int> cpus;
  if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) return cpus;
  for (int cpu = 0; cpu < kMaskCpus; ++cpu) {
    if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
  }
  return cpus;
}

bool move_thread(const std::vector<int>& cpus) {
  return set_mask(0, cpus) && std::ranges::is_permutation(thread_cpus(), cpus);
}

void allow_cpus(int thread, const std::vector<int>& cpus) { set_mask(thread, cpus); }

void step_off(const std::vector<int>& leased) {
  std::vector<int> cpus = thread_cpus();
  std::erase_if(cpus, [&](int cpu) { return std::ranges::count(leased, cpu) > 0; });
  if (!cpus.empty()) move_thread(cpus);
}

}  // namespace counters::engine
