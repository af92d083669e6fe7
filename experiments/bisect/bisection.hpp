// `bisect`, from the names of two commits to its result.
#pragma once

#include "counters/v1/bisection.pb.h"
#include "experiments/bisect/ancestry.hpp"
#include "experiments/bisect/commit_judge.hpp"
#include "experiments/revisions/revision_builder.hpp"

namespace counters::experiments {

struct BisectRequest {
  std::string good, bad, build;
  v1::RunSpec spec;       ///< One command, and how to compare it.
  engine::Path journals;  ///< A private folder for the progress of searches.
  /// Makes the `explain` line for two commits. `selection` picks a harness's benchmark.
  std::function<std::string(const std::string& revisions, const std::string& selection)>
      explain_line;
  std::string host;  ///< Where `elsewhere` measures. Both are empty to measure here.
  MeasureElsewhere elsewhere;
};

class Bisector {
 public:
  /// Builds nothing. Throws an INVALID Failure for a bad request.
  explicit Bisector(BisectRequest request);

  /// Throws a WORKLOAD Failure if an end does not build or run. If it throws, the same request goes
  /// on from where this one stopped.
  v1::Bisection search(const Workshop& workshop) &&;

 private:
  std::string resolve(const std::string& name) const;
  engine::Path journal_for(const engine::CommandSetting& setting) const;

  BisectRequest request_;
  RevisionBuilder builder_;
  GitAncestry ancestry_;
  std::string good_, bad_;
  v1::Bisection result_;
};

}  // namespace counters::experiments
