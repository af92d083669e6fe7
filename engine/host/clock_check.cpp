#include "engine/host/clock_check.hpp"

#include <chrono>

#include "analysis/evidence/disturbance.hpp"
#include "counters/machine.hpp"

namespace counters::engine {

std::vector<double> probe_block(std::chrono::milliseconds length) {
  const auto end = std::chrono::steady_clock::now() + length;
  std::vector<double> speeds;
  do {
    const std::optional<double> hz = probe_clock_speed();
    if (!hz) return {};
    speeds.push_back(*hz);
  } while (std::chrono::steady_clock::now() < end);
  return speeds;
}

std::optional<bool> wait_for_steady_clock(const ClockBlock& block, int most_blocks) {
  constexpr int kAgreements = 2;
  std::vector<double> earlier = block();
  for (int taken = 1, agreements = 0; taken < most_blocks; ++taken) {
    std::vector<double> later = block();
    if (earlier.empty() || later.empty()) return std::nullopt;
    agreements = analysis::is_clock_steady(earlier, later) ? agreements + 1 : 0;
    if (agreements == kAgreements) return true;
    earlier = std::move(later);
  }
  return false;
}

}  // namespace counters::engine
