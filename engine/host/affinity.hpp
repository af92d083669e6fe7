// Which CPUs a thread runs on.
#pragma once

#include <vector>

namespace counters::engine {

/// The CPUs that a run was granted.
struct Place {
  std::vector<int> cpus;
  std::vector<int> siblings;  ///< The other CPUs of their cores.

  std::vector<int> all() const {
    std::vector<int> both = cpus;
    both.insert(both.end(), siblings.begin(), siblings.end());
    return both;
  }
};

/// 0 is the calling thread.
std::vector<int> thread_cpus(int thread = 0);

/// Moves the calling thread to `cpus`. False unless the kernel granted exactly those: it silently
/// drops the ones outside the cpuset.
bool move_thread(const std::vector<int>& cpus);

/// Gives the calling thread back the CPUs that it had when this was made.
class AffinityGuard {
 public:
  AffinityGuard() = default;
  AffinityGuard(const AffinityGuard&) = delete;
  ~AffinityGuard() { move_thread(cpus_); }

 private:
  std::vector<int> cpus_ = thread_cpus();
};

/// Lets any thread use those of `cpus` that its cpuset has.
void allow_cpus(int thread, const std::vector<int>& cpus);

/// Moves the calling thread to those of its CPUs that are not in `leased`, if any are.
void step_off(const std::vector<int>& leased);

}  // namespace counters::engine
