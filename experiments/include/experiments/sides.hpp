// From the names that users give results by (files, run ids and labels) to their runs.
#pragma once

#include <functional>

#include "analysis/diff.hpp"
#include "counters/v1/service.pb.h"

namespace counters::experiments {

/// The service's last answer. Throws Failure for an error.
using Ask = std::function<v1::Response(const v1::Request&)>;

/// A label gives only each case's newest result. Throws NOT_FOUND or INVALID.
v1::RunSet find_results(const std::string& name, const Ask& ask);

/// Whole runs: one by its id, or all that have ended under a label or, without a name, at all.
v1::RunSet find_stored(const std::optional<std::string>& name, v1::ListRequest filter,
                       const Ask& ask);

struct SideOptions {
  std::vector<std::string> names;
  std::vector<std::string> cases;   ///< Parts of names. If any, only the benchmarks that have one.
  std::string by;                   ///< A parameter, each of whose values makes a side.
  std::vector<std::string> higher;  ///< Metrics that are better when higher, whatever a file says.
};

std::vector<analysis::Side> load_sides(const SideOptions& options, const Ask& ask);

/// Leaves the newest case of each key, and names by their keys those that share a name. Returns how
/// many it dropped.
std::size_t keep_newest_cases(v1::RunSet& side);

/// Throws an INVALID Failure if a file has a benchmark under two configurations.
void refuse_mixed_configurations(const std::string& name, const v1::RunSet& runs);

/// Remembers its answers. A store that cannot be read has no history.
analysis::HistoryOf stored_history(Ask ask);

}  // namespace counters::experiments
