// Searches a history for the commits at which a metric changed. What a comparison costs and how it
// is made are the judge's concern. docs/bisect.md has the method.
#pragma once

#include "counters/v1/run.pb.h"
#include "experiments/bisect/ancestry.hpp"

namespace counters::experiments {

struct Question {
  std::string base, changed;
  double margin = 0;
  /// Set for a step of the search, which may stop once a worsening by this much is answered.
  std::optional<double> limit;
  /// A question is answered only once for each attempt. Later attempts get more time.
  int attempt = 0;
};

class Judge {
 public:
  virtual ~Judge() = default;

  /// Builds the commit, unless it is known. False if it does not build, or has failed to run.
  virtual bool works(const std::string& commit) = 0;
  /// The row that decides. Empty if one of the two does not run, which works() then says too.
  virtual std::optional<v1::Comparison::Row> compare(const Question& question) = 0;
};

struct FoundStep {
  std::string parent, commit;
  v1::Comparison::Row row;  ///< Of `commit` against `parent`, measured after the search chose them.
  std::vector<std::string> untested;  ///< Between the two.
};

/// `ends` is the row of `bad` against its ancestor `good`, which must be WORSE or BETTER. Returns
/// the changes in that direction that were confirmed, oldest first.
std::vector<FoundStep> find_steps(const std::string& good, const std::string& bad,
                                  const v1::Comparison::Row& ends, double margin,
                                  const Ancestry& ancestry, Judge& judge);

}  // namespace counters::experiments
