// Finds the runs behind the names that users give for results: files, run ids and labels.
#pragma once

#include <functional>
#include <map>

#include "analysis/diff/diff.hpp"
#include "counters/v1/service.pb.h"

namespace counters::experiments {

/// Sends a request to the service, and returns the final response. Throws Failure for an error.
using Ask = std::function<v1::Response(const v1::Request&)>;

/// The runs of a file, a run id or a label. For a label, only the newest result of each case is
/// returned. Throws NOT_FOUND or INVALID.
v1::RunSet find_results(const std::string& name, const Ask& ask);

struct StoredRunVisitor {
  std::function<void(v1::Run)> visit;
  /// Called for a run that cannot be read, or for which `visit` throws an INTERNAL Failure. `run`
  /// is the run's id, or the name by which the run was asked for.
  std::function<void(const std::string& run, const std::string& why)> skip;
};

/// Visits whole stored runs, one at a time and each only once. Each name is an id or a label. A
/// label selects its finished runs that pass `filter`, oldest first. If `names` is empty, all
/// finished runs that pass `filter` are visited. Throws NOT_FOUND for a name that selects no run,
/// and STORE if even the list of runs cannot be read.
void visit_stored(const std::vector<std::string>& names, const v1::ListRequest& filter,
                  const Ask& ask, const StoredRunVisitor& visitor);

struct SideOptions {
  std::vector<std::string> names;
  /// If not empty, keeps only the benchmarks whose names contain one of these strings.
  std::vector<std::string> cases;
  std::string by;                   ///< A parameter, each of whose values makes a side.
  std::vector<std::string> higher;  ///< Metrics that are better when higher, whatever a file says.
};

std::vector<analysis::Side> load_sides(const SideOptions& options, const Ask& ask);

/// Keeps only the newest case of each key. Remaining cases that share a name are renamed to their
/// keys. Returns how many cases were dropped.
std::size_t keep_newest_cases(v1::RunSet& side);

/// Checks that a file has each benchmark under only one configuration. Add the file's runs one at a
/// time.
class ConfigurationCheck {
 public:
  explicit ConfigurationCheck(std::string file) : file_(std::move(file)) {}
  /// Throws an INVALID Failure if an earlier run had one of this run's benchmarks with different
  /// parameters.
  void add(const v1::Run& run);

 private:
  std::string file_;
  bool was_stored_ = false;
  std::map<std::string, std::map<std::string, std::string>> parameters_;  ///< By the case's key.
};

/// Applies a ConfigurationCheck to all the runs of a file at once.
void refuse_mixed_configurations(const std::string& name, const v1::RunSet& runs);

/// Returns a function that fetches a case's history from the store. It checks only once whether the
/// store is empty. A store that cannot be read gives empty histories.
analysis::HistoryOf stored_history(Ask ask);

}  // namespace counters::experiments
