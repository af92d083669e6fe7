// How busy each CPU was, from the kernel's tick counts in /proc/stat.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <optional>

#include "engine/host/system_files.hpp"

namespace counters::engine {

struct CpuShares {
  double busy = 0, steal = 0;
};

/// How many of the machine's threads run or wait for a CPU right now, the caller included.
std::optional<int> runnable_threads(const Path& root);

class CpuTicks {
 public:
  explicit CpuTicks(const Path& root);

  /// Empty if the CPU is missing from either snapshot, or no tick lies between them.
  std::optional<CpuShares> since(const CpuTicks& earlier, int cpu) const;
  std::chrono::steady_clock::time_point taken() const { return taken_; }

 private:
  struct Ticks {
    std::int64_t busy = 0, steal = 0, total = 0;
  };
  std::map<int, Ticks> ticks_;
  std::chrono::steady_clock::time_point taken_ = std::chrono::steady_clock::now();
};

}  // namespace counters::engine
