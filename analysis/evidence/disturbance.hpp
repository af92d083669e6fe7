// Which samples were disturbed. Only evidence is passed in, never a sample's values: filtering on
// those would filter out real regressions.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// What is normal on this machine. Each limit follows the evidence's own spread, between a floor
/// below which nothing matters and a ceiling above which nothing is normal.
class NoiseLimits {
 public:
  /// From all samples of one case. Cases differ, as wide vectors lower some CPUs' clocks.
  explicit NoiseLimits(std::span<const v1::Evidence* const> evidence);

  /// `cause: details` if the sample was disturbed. What is unknown disturbs nothing.
  std::optional<std::string> disturbance(const v1::Evidence& evidence) const;

 private:
  std::optional<double> usual_hz_;
  double clock_share_;
  double off_cpu_share_;
  double steal_share_;
  double sibling_load_;
};

/// From the pairs in which only the first sample was disturbed, and only the second: whether one
/// side has so many more that the evidence depends on the program.
bool is_one_sided(std::size_t only_first, std::size_t only_second);

/// Whether two consecutive blocks of clock probes agree, given how much each varies in itself.
bool is_clock_steady(const std::vector<double>& earlier_hz, const std::vector<double>& later_hz);

}  // namespace counters::analysis
