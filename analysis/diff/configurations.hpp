// Tells apart the configurations that share a case's key, such as a suite's --set values.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "counters/v1/history.pb.h"

namespace counters::analysis {

using Configuration = std::map<std::string, std::string>;

/// Why two runs of a command measure different things because of how it was executed, if so.
std::optional<std::string> find_other_conditions(const v1::CaseSummary& base,
                                                 const v1::CaseSummary& changed);

class Configurations {
 public:
  /// `history` must outlive this.
  explicit Configurations(const v1::CaseSummaries& history);

  /// Equal for runs that belong in one series.
  Configuration of(const v1::CaseSummary& run) const;

 private:
  /// The parameters whose few values alternate between runs. One that moves on for good, like a
  /// compiler's version or a job's folder, is part of the case's history instead.
  std::set<std::string> alternating_;
  /// The oldest run that records its conditions. Those of version 0.1 are held against it.
  const v1::CaseSummary* first_with_conditions_ = nullptr;
  bool has_other_outputs_ = false;
};

}  // namespace counters::analysis
