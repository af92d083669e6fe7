#include "engine/host/cpu_ticks.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace counters::engine {

std::optional<int> runnable_threads(const Path& root) {
  std::ifstream file(root / "proc/stat");
  for (std::string word; file >> word;) {
    if (int count = 0; word == "procs_running" && file >> count) return count;
  }
  return std::nullopt;
}

CpuTicks::CpuTicks(const Path& root) {
  std::ifstream file(root / "proc/stat");
  for (std::string line; std::getline(file, line) && line.starts_with("cpu");) {
    if (line.starts_with("cpu ")) continue;
    std::istringstream fields(line.substr(3));
    int cpu = 0;
    std::int64_t user = 0, nice = 0, system = 0, idle = 0, wait = 0, irq = 0, soft = 0, steal = 0;
    if (fields >> cpu >> user >> nice >> system >> idle >> wait >> irq >> soft >> steal) {
      const std::int64_t busy = user + nice + system + irq + soft;
      ticks_[cpu] = {busy, steal, busy + steal + idle + wait};
    }
  }
}

std::optional<CpuShares> CpuTicks::since(const CpuTicks& earlier, int cpu) const {
  const auto before = earlier.ticks_.find(cpu);
  const auto after = ticks_.find(cpu);
  if (before == earlier.ticks_.end() || after == ticks_.end()) return std::nullopt;
  const auto total = static_cast<double>(after->second.total - before->second.total);
  if (total <= 0) return std::nullopt;
  const auto share = [&](std::int64_t Ticks::*part) {
    return std::clamp(static_cast<double>(after->second.*part - before->second.*part) / total, 0.0,
                      1.0);
  };
  return CpuShares{share(&Ticks::busy), share(&Ticks::steal)};
}

}  // namespace counters::engine
