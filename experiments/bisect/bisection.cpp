#include "experiments/bisect/bisection.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include "analysis/compare/rows.hpp"
#include "base/failure.hpp"
#include "engine/process/tool.hpp"
#include "engine/workloads/command/fingerprint.hpp"
#include "experiments/bisect/commit_judge.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::experiments {
namespace {

bool has_changed(const v1::Comparison::Row& row) {
  return row.verdict() == v1::WORSE || row.verdict() == v1::BETTER;
}

v1::Bisection::Step describe_step(const FoundStep& found, const GitAncestry& ancestry) {
  v1::Bisection::Step step;
  step.set_commit(found.commit);
  step.set_parent(found.parent);
  step.set_subject(ancestry.subject(found.commit));
  step.set_verdict(found.row.verdict());
  step.mutable_untested()->Add(found.untested.begin(), found.untested.end());
  const auto take_figures = [&](const auto& of) {
    step.set_base(of.base());
    step.set_new_(of.new_());
    if (of.has_ratio()) step.set_ratio(of.ratio());
    if (of.has_low()) step.set_low(of.low());
    if (of.has_high()) step.set_high(of.high());
  };
  found.row.means().decide() ? take_figures(found.row.means()) : take_figures(found.row);
  return step;
}

void warn_of_other_benchmarks(const v1::Comparison& ends, v1::Bisection& result) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<std::string> others;
  for (const v1::Comparison::Row& row : ends.rows()) {
    if (row.decides() && has_changed(row) && row.name() != result.benchmark())
      others.push_back(row.name());
  }
  const std::size_t count = others.size();
  others.resize(std::min(count, kMostNamed));
  if (count > 0) {
    add_warning(
        result, "other-benchmarks",
        fmt::format("{} changed too{}; follow one with --case", fmt::join(others, ", "),
                    count > kMostNamed ? fmt::format(", and {} more", count - kMostNamed) : ""));
  }
  for (const v1::Comparison::Unmatched& each : ends.unmatched()) {
    add_warning(result, "not-compared",
                fmt::format("{} is not compared: {}", each.name(),
                            each.has_failure() ? each.failure() : "one end lacks it"));
  }
}

void explain_outcome(const v1::Comparison::Row& ends, v1::Bisection& result) {
  if (!has_changed(ends)) {
    return result.set_reason(ends.verdict() == v1::SAME
                                 ? "the two ends are the same"
                                 : "the two ends could not be shown to differ: " + ends.reason() +
                                       "; try a larger --budget");
  }
  if (result.culprits().empty()) {
    return result.set_reason(result.ranges().empty()
                                 ? "no single commit was confirmed; the change may be spread over "
                                   "many, each too small to show"
                                 : "the change lies among commits that do not build or run");
  }
}

constexpr double kMostOfChange = 0.7;

/// Of the change between the ends, in logarithms.
double share_of(const std::vector<FoundStep>& steps, const v1::Comparison::Row& ends) {
  double share = 0;
  for (const FoundStep& step : steps)
    share += analysis::worsening_of(step.row) / analysis::worsening_of(ends);
  return share;
}

}  // namespace

Bisector::Bisector(BisectRequest request)
    : request_(std::move(request)),
      builder_(request_.spec.command().directory(), request_.build),
      ancestry_(builder_.repository().top()),
      bad_(resolve(request_.bad)) {
  const std::string good = resolve(request_.good);
  good_ = ancestry_.merge_base(good, bad_);
  if (good_.empty())
    throw Failure(Failure::kInvalid, "the two commits have no common history{}",
                  builder_.repository().shallow_remedy());
  if (good_ == bad_)
    throw Failure(Failure::kInvalid, "{} does not come after {}; give the older commit first",
                  request_.bad, request_.good);
  if (good_ != good) {
    add_warning(
        result_, "merge-base",
        fmt::format("{} is no ancestor of {}, so the search starts where they part, at {:.10}",
                    printable(request_.good), printable(request_.bad), good_));
  }
  const engine::CommandPlan checked(
      builder_.compare(request_.spec, {{"good", {}, "/"}, {"bad", {}, "/"}}));
}

std::string Bisector::resolve(const std::string& name) const {
  const v1::Revision revision = builder_.repository().resolve(name);
  if (revision.dirty())
    throw Failure(Failure::kInvalid,
                  "the work tree has changes that are in no commit; commit them, or give HEAD");
  return revision.commit();
}

engine::Path Bisector::journal_for(const engine::CommandSetting& setting) const {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  v1::RunSpec spec = request_.spec;
  spec.clear_timeout();
  std::string text = fmt::format("{} {} {} {} {} {}", COUNTERS_VERSION, host.data() + request_.host,
                                 good_, bad_, request_.build, spec.SerializeAsString());
  for (const std::string& name : spec.command().variables())
    text +=
        engine::digest_of_variable(engine::find_variable(setting.environment, name).value_or(""));
  return request_.journals / id_from(text);
}

v1::Bisection Bisector::search(const Workshop& workshop) && {
  const engine::Path journal = journal_for(workshop.setting);
  CommitJudge judge(builder_, request_.spec, workshop, journal, request_.elsewhere);
  if (judge.has_resumed())
    add_warning(result_, "resumed", "this search went on from one that was interrupted");
  const v1::Comparison ends = judge.compare_ends(good_, bad_);
  const v1::Comparison::Row& row = *analysis::find_largest_change(ends);
  *result_.mutable_ends() = describe_step({good_, bad_, row}, ancestry_);
  result_.set_metric(row.metric());
  result_.set_unit(row.unit());
  result_.set_confidence(ends.confidence());
  result_.set_commits(ancestry_.count(good_, bad_));
  if (ends.of_harness()) result_.set_benchmark(row.name());
  if (ends.of_harness()) warn_of_other_benchmarks(ends, result_);

  const std::string selection = judge.journal().selections().at(result_.benchmark());
  const double margin = margin_of(request_.spec.command().compare());
  std::vector<FoundStep> steps;
  if (has_changed(row)) steps = find_steps(good_, bad_, row, margin, ancestry_, judge);
  // The rest may be in a file that the program reads, and so between commits with equal code.
  if (has_changed(row) && share_of(steps, row) < kMostOfChange && judge.stop_trusting_identity())
    steps = find_steps(good_, bad_, row, margin, ancestry_, judge);
  if (const double share = share_of(steps, row); !steps.empty() && share < kMostOfChange) {
    add_warning(
        result_, "partly-explained",
        fmt::format(
            "these commits make only {:.0f}% of the change; the rest may be spread over many",
            100 * share));
  }
  for (const FoundStep& found : steps) {
    v1::Bisection::Step& step =
        *(found.untested.empty() ? result_.add_culprits() : result_.add_ranges()) =
            describe_step(found, ancestry_);
    step.set_explain(
        request_.explain_line(fmt::format("{:.12},{:.12}", found.parent, found.commit), selection));
  }
  const std::map<std::string, worker::Journal::Commit> commits(judge.journal().commits().begin(),
                                                               judge.journal().commits().end());
  for (const auto& [commit, known] : commits) {
    if (!known.has_failure()) continue;
    v1::Bisection::Skipped& skipped = *result_.add_skipped();
    skipped.set_commit(commit);
    skipped.set_failure(known.failure());
  }
  result_.set_builds(static_cast<std::uint32_t>(commits.size()));
  result_.set_comparisons(static_cast<std::uint32_t>(judge.journal().comparisons().size()));
  if (const auto warning = builder_.warning()) add_warning(result_, "empty-submodules", *warning);
  explain_outcome(row, result_);
  std::error_code ignored;
  remove(journal, ignored);
  return std::move(result_);
}

}  // namespace counters::experiments
