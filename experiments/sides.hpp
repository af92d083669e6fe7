// From the names that users give results by (files, run ids and labels) to their runs.
#pragma once

#include <functional>
#include <map>

#include "analysis/diff/diff.hpp"
#include "counters/v1/service.pb.h"

namespace counters::experiments {

/// The service's last answer. Throws Failure for an error.
using Ask = std::function<v1::Response(const v1::Request&)>;

/// A label gives only each case's newest result. Throws NOT_FOUND or INVALID.
v1::RunSet find_results(const std::string& name, const Ask& ask);

struct StoredRunVisitor {
  std::function<void(v1::Run)> visit;
  /// For a run that cannot be read, or for which `visit` throws an INTERNAL Failure. It gets the
  /// run's id, or the name by which the run was asked for.
  std::function<void(const std::string& run, const std::string& why)> skip;
};

/// Whole runs, one at a time and each once. A name is an id, or a label, which stands for its runs
/// that have ended and pass `filter`, oldest first. No name stands for all such runs. Throws
/// NOT_FOUND for a name without any, and STORE if not even the list of runs can be read.
void visit_stored(const std::vector<std::string>& names, const v1::ListRequest& filter,
                  const Ask& ask, const StoredRunVisitor& visitor);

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

/// Takes the runs of one file, one at a time.
class ConfigurationCheck {
 public:
  explicit ConfigurationCheck(std::string file) : file_(std::move(file)) {}
  /// Throws an INVALID Failure if the file has had one of these benchmarks under other parameters.
  void add(const v1::Run& run);

 private:
  std::string file_;
  bool was_stored_ = false;
  std::map<std::string, std::map<std::string, std::string>> parameters_;  ///< By the case's key.
};

/// The same check of all the runs of a file at once.
void refuse_mixed_configurations(const std::string& name, const v1::RunSet& runs);

/// Remembers its answers. A store that cannot be read has no history.
analysis::HistoryOf stored_history(Ask ask);

}  // namespace counters::experiments
