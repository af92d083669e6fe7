// Builds commits and compares them, and keeps a journal of both, so that a search that was
// interrupted gets the same answers again without the work.
#pragma once

#include "counters/worker/journal.pb.h"
#include "experiments/bisect/search.hpp"
#include "experiments/revisions/revision_builder.hpp"

namespace counters::experiments {

/// Measures a comparison of commands that lie below `trees`.
using MeasureElsewhere = std::function<v1::Run(const v1::RunSpec& spec, const engine::Path& trees,
                                               const engine::CommandSetting& setting)>;

class CommitJudge final : public Judge {
 public:
  /// `spec` has one command, and how to compare it. Reads `journal` if that file exists.
  CommitJudge(RevisionBuilder& builder, v1::RunSpec spec, const Workshop& workshop,
              engine::Path journal, MeasureElsewhere elsewhere);

  bool works(const std::string& commit) override;
  std::optional<v1::Comparison::Row> compare(const Question& question) override;

  /// Compares all of a harness's benchmarks. From then on, only the one that changed most is
  /// measured. Throws a WORKLOAD Failure if an end does not build or run.
  v1::Comparison compare_ends(const std::string& good, const std::string& bad);

  /// From now on, commits with equal machine code are measured too. Returns whether any were not.
  bool stop_trusting_identity() {
    trusts_identity_ = false;
    return has_relied_on_identity_;
  }

  const worker::Journal& journal() const { return journal_; }
  bool has_resumed() const { return has_resumed_; }

 private:
  const BuiltRevision& build(const std::string& commit);
  /// Throws a WORKLOAD Failure if it gives no row.
  const v1::Comparison& measure(const Question& question);
  v1::Run measure_unless_hung(const v1::RunSpec& spec, engine::CommandSetting setting,
                              const std::string& what);
  void save() const;

  RevisionBuilder& builder_;
  v1::RunSpec spec_;
  const Workshop& workshop_;
  engine::Path journal_file_;
  MeasureElsewhere elsewhere_;  ///< Empty to measure here.
  worker::Journal journal_;
  bool has_resumed_ = false;
  std::map<std::string, BuiltRevision> built_;
  std::set<std::string> proven_;  ///< The commits that have run.
  std::string good_;
  bool trusts_identity_ = false, has_relied_on_identity_ = false;
};

}  // namespace counters::experiments
