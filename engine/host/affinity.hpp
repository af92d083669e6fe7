// Which CPUs a thread runs on.
#pragma once

#include <vector>

namespace counters::engine {

/// The CPUs that a run was granted.
struct Place {
  std::vector<int> cpus;
  std::vector<int> siblings;  ///< The SMT siblings of `cpus`.

  std::vector<int> all() const {
    std::vector<int> both = cpus;
    both.insert(both.end(), siblings.begin(), siblings.end());
    return both;
  }
};

/// The CPUs that `thread` may run on. Thread 0 is the calling thread.
std::vector<int> thread_cpus(int thread = 0);

/// Moves the calling thread to `cpus`. Returns false unless the kernel granted exactly those CPUs;
/// it silently drops any that are outside the cpuset.
bool move_thread(const std::vector<int>& cpus);

/// On destruction, restores the affinity that the calling thread had when the guard was created.
class AffinityGuard {
 public:
  AffinityGuard() = default;
  AffinityGuard(const AffinityGuard&) = delete;
  ~AffinityGuard() { move_thread(cpus_); }

 private:
  std::vector<int> cpus_ = thread_cpus();
};

/// Sets the affinity of `thread` to `cpus`, less any that are outside its cpuset.
void allow_cpus(int thread, const std::vector<int>& cpus);

/// Removes the `leased` CPUs from the calling thread's affinity, unless that would leave none.
void step_off(const std::vector<int>& leased);

}  // namespace counters::engine
