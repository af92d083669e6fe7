// The regions that a command marked with libcounters, as cases of their own.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "analysis/evidence/recorder.hpp"

namespace counters::engine {

inline constexpr std::size_t kMaxRegions = 100;

/// The instructions that the translator counted for each region in `lines`, by path. A region that
/// has no such count is left out.
std::map<std::string, std::uint64_t> simulated_regions(const std::string& lines);

class RegionCases {
 public:
  explicit RegionCases(std::size_t most_samples) : most_samples_(most_samples) {}

  /// Adds a sample to each region in `lines`, which one execution wrote in the format of
  /// docs/regions-format.md. `whole` is that execution's sample, and must stay at its address.
  void add(const std::optional<std::string>& lines, const v1::Sample& whole);

  /// Appends the cases to `run`, with a warning if anything was left out. Each sample shares the
  /// evidence of its execution, and is set aside with it.
  void finish(const v1::Case& command, v1::Run& run);

 private:
  struct Region {
    Region() = default;
    Region(const Region&) = delete;

    v1::Case recorded;
    analysis::Recorder recorder{recorded};
    std::vector<const v1::Sample*> wholes;
  };

  std::map<std::string, Region> regions_;
  std::size_t most_samples_, samples_ = 0;
  std::string problem_;
};

}  // namespace counters::engine
