#include "experiments/bisect/commit_judge.hpp"

#include <fstream>

#include "analysis/compare/rows.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::experiments {

CommitJudge::CommitJudge(RevisionBuilder& builder, v1::RunSpec spec, const Workshop& workshop,
                         engine::Path journal, MeasureElsewhere elsewhere)
    : builder_(builder),
      spec_(std::move(spec)),
      workshop_(workshop),
      journal_file_(std::move(journal)),
      elsewhere_(std::move(elsewhere)) {
  std::ifstream file(journal_file_, std::ios::binary);
  has_resumed_ = file && journal_.ParseFromIstream(&file);
  if (!has_resumed_) journal_.Clear();
}

// A search is of use without its journal, so a folder that cannot be written is no error.
void CommitJudge::save() const {
  const engine::Path draft = journal_file_.string() + ".part";
  std::ofstream file(draft, std::ios::binary);
  journal_.SerializeToOstream(&file);
  file.close();
  std::error_code ignored;
  if (file) rename(draft, journal_file_, ignored);
}

const BuiltRevision& CommitJudge::build(const std::string& commit) {
  if (!built_.contains(commit)) {
    workshop_.progress(fmt::format("build {}, of {:.10}", journal_.commits_size() + 1, commit), 0);
    BuiltRevision built = builder_.build(commit, spec_.command(), workshop_.setting);
    built.name.resize(10);
    (*journal_.mutable_commits())[commit].set_identity(builder_.identity(spec_.command(), built));
    built_[commit] = std::move(built);
    save();
  }
  return built_[commit];
}

bool CommitJudge::works(const std::string& commit) {
  try {
    if (!journal_.commits().contains(commit)) build(commit);
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kWorkload) throw;
    (*journal_.mutable_commits())[commit].set_failure(cause_of(to_error(failure)));
    save();
  }
  return !journal_.commits().at(commit).has_failure();
}

// The first comparison, of the two ends, shows how long one may take.
v1::Run CommitJudge::measure_unless_hung(const v1::RunSpec& spec, engine::CommandSetting setting,
                                         const std::string& what) {
  const Nanoseconds budget =
      spec.has_budget() ? from_proto(spec.budget()) : std::chrono::seconds(60);
  const Nanoseconds patience = journal_.has_first_took()
                                   ? 20 * from_proto(journal_.first_took()) + 3 * budget
                                   : setting.lease_duration;
  setting.lease_duration = std::min(setting.lease_duration, patience);
  const auto began = std::chrono::steady_clock::now();
  if (elsewhere_) workshop_.progress(what, 0);
  v1::Run run = elsewhere_ ? elsewhere_(spec, builder_.trees(), setting)
                           : engine::CommandPlan(spec).measure(
                                 workshop_.cores, setting, [&](const std::string&, double share) {
                                   workshop_.progress(what, share);
                                 });
  const Nanoseconds took = std::chrono::steady_clock::now() - began;
  if (run.error().code() == v1::Error::STOPPED && journal_.has_first_took() && took >= patience)
    throw Failure(Failure::kWorkload, "it hung: a comparison had not ended after {}",
                  format_duration(std::chrono::floor<std::chrono::seconds>(took)));
  if (!journal_.has_first_took() && run.has_comparison())
    *journal_.mutable_first_took() = to_proto(took);
  return run;
}

const v1::Comparison& CommitJudge::measure(const Question& question) {
  constexpr std::chrono::seconds kStepBudget{5};
  const auto name_of = [&](const std::string& commit) {
    return trusts_identity_ ? journal_.commits().at(commit).identity() : commit;
  };
  const std::string key =
      fmt::format("{} {} {:.2g} {:.2g} {}", name_of(question.base), name_of(question.changed),
                  question.margin, question.limit.value_or(0), question.attempt);
  if (journal_.comparisons().contains(key)) return journal_.comparisons().at(key);

  v1::RunSpec spec = builder_.compare(spec_, {build(question.base), build(question.changed)});
  v1::CompareSpec& verdicts = *spec.mutable_command()->mutable_compare();
  verdicts.set_margin(question.margin);
  engine::CommandSetting setting = workshop_.setting;
  setting.only_steers = question.limit.has_value();
  if (question.limit) {
    verdicts.set_fail_above(*question.limit);
    verdicts.set_brief(true);
    if (!spec.has_repeat() && !spec.has_budget())
      *spec.mutable_budget() = to_proto(kStepBudget * (1 + question.attempt));
  }
  const std::string what =
      fmt::format("comparison {}, of {:.10} with {:.10}", journal_.comparisons_size() + 1,
                  question.changed, question.base);
  const v1::Run run = measure_unless_hung(spec, setting, what);
  const v1::Comparison::Row* row = analysis::find_largest_change(run.comparison());
  if (run.has_error() && (row == nullptr || run.error().code() != v1::Error::WORKLOAD))
    throw to_failure(run.error());
  if (row == nullptr)
    throw Failure(Failure::kWorkload, "the two commits have no benchmark in common that runs");
  if (row->verdict() == v1::INCOMPARABLE)
    throw Failure(Failure::kWorkload, "{} cannot be compared: {}", row->metric(), row->reason());
  for (const v1::Case& each : run.cases())
    journal_.mutable_selections()->insert({each.benchmark(), each.selection()});
  (*journal_.mutable_comparisons())[key] = run.comparison();
  save();
  return journal_.comparisons().at(key);
}

v1::Comparison CommitJudge::compare_ends(const std::string& good, const std::string& bad) {
  v1::Comparison ends =
      measure({.base = good, .changed = bad, .margin = margin_of(spec_.command().compare())});
  if (ends.of_harness())
    spec_.mutable_command()->mutable_harness()->set_only(
        analysis::find_largest_change(ends)->name());
  // If the ends differ with the same code, the cause is a file that the identity does not cover.
  trusts_identity_ =
      journal_.commits().at(good).identity() != journal_.commits().at(bad).identity();
  proven_ = {good, bad};
  good_ = good;
  return ends;
}

std::optional<v1::Comparison::Row> CommitJudge::compare(const Question& question) {
  if (!works(question.base) || !works(question.changed)) return std::nullopt;
  // If two untried commits failed together, nothing would say which is to blame.
  const bool is_either_proven =
      proven_.contains(question.base) || proven_.contains(question.changed);
  if (!is_either_proven &&
      !compare({.base = good_, .changed = question.base, .margin = 1, .limit = 10}))
    return std::nullopt;
  v1::Comparison::Row row;
  if (trusts_identity_ && journal_.commits().at(question.base).identity() ==
                              journal_.commits().at(question.changed).identity()) {
    has_relied_on_identity_ = true;
    row.set_verdict(v1::SAME);
    row.set_gate(v1::Comparison::PASSED);
  } else {
    try {
      row = *analysis::find_largest_change(measure(question));
    } catch (const Failure& failure) {
      const std::string& suspect =
          proven_.contains(question.changed) ? question.base : question.changed;
      // Where both have run before, the command fails only sometimes, and no commit is to blame.
      if (failure.code() != Failure::kWorkload || proven_.contains(suspect)) throw;
      (*journal_.mutable_commits())[suspect].set_failure(cause_of(to_error(failure)));
      save();
      return std::nullopt;
    }
  }
  proven_.insert({question.base, question.changed});
  return row;
}

}  // namespace counters::experiments
