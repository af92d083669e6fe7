// Which CPUs the calling thread runs on.
#pragma once

#include <vector>

namespace counters::engine {

std::vector<int> thread_cpus();

/// Moves the calling thread to `cpus`. False unless the kernel granted exactly those: it silently
/// drops the ones outside the cpuset.
bool move_thread(const std::vector<int>& cpus);

}  // namespace counters::engine
