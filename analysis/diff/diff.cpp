#include "analysis/diff/diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <deque>
#include <map>
#include <set>
#include <unordered_map>

#include "analysis/compare/conclusion.hpp"
#include "analysis/compare/rows.hpp"
#include "analysis/diff/drift.hpp"
#include "analysis/diff/parameter_differences.hpp"
#include "analysis/diff/separate_rows.hpp"
#include "base/failure.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Comparison;

/// A benchmark's own counter may be a cost or a yield.
bool lacks_direction(const Benchmark& of, const std::string& name) {
  const std::string& tool = of.run->spec().imported().tool();
  const v1::Metric& metric = metric_of(*of.measured, name);
  const bool has_own_counters = tool == "go" || tool == "google-benchmark" || tool == "jmh" ||
                                tool == "bencher" || tool == "github-action-benchmark";
  return has_own_counters && !metric.has_higher_is_better() && metric.unit().empty() &&
         !name.ends_with("/op");
}

class Differ {
 public:
  Differ(const std::vector<Side>& sides, const DiffOptions& options, const HistoryOf& history_of)
      : options_(options), history_of_(history_of) {
    for (const Side& side : sides) {
      result_.add_sides(side.name);
      if (side.superseded == 0) continue;
      warn("results-superseded", fmt::format("{} has several runs of a benchmark, and only the "
                                             "newest counts; {} older results are left out",
                                             side.name, side.superseded));
    }
    for (std::uint32_t side = 1; side < sides.size(); ++side) {
      add_side(side, match_benchmarks(sides.front().runs, sides[side].runs));
    }
    choose_metric();
  }

  Comparison judge() && {
    list_those_without_metric();
    for (const std::string& metric : metrics_) add_rows(metric);
    warn_of_same_programs();
    sort_by_change(result_);
    result_.set_confidence(1 - kDiffAlpha);
    conclude(options_.verdicts, Pairing::kSeparate, result_);
    hide_small_changes();
    return std::move(result_);
  }

 private:
  void warn(const char* code, const std::string& message) {
    if (warned_.insert(message).second) add_warning(result_, code, message);
  }

  /// False if the benchmark has figures.
  bool list_failure(const Benchmark& of, std::uint32_t side) {
    if (has_usable_figures(*of.run, *of.measured) || of.run->spec().has_observed()) return false;
    list_unmatched(of.measured->name(), side,
                   of.measured->has_failure()
                       ? of.measured->failure()
                       : fmt::format("its run is {}", v1::State_Name(of.run->state())));
    return true;
  }

  void list_unmatched(const std::string& name, std::optional<std::uint32_t> side,
                      const std::optional<std::string>& failure = std::nullopt) {
    if (!listed_.try_emplace({name, side}, result_.unmatched_size()).second) return;
    Comparison::Unmatched& listed = *result_.add_unmatched();
    listed.set_name(name);
    if (side) listed.set_side(*side);
    if (failure) listed.set_failure(*failure);
  }

  /// Marks a listed benchmark as one that no gate may pass without: it may have crashed.
  void note_loss(const Benchmark& lost, std::optional<std::uint32_t> side) {
    result_.mutable_unmatched(listed_.at({lost.measured->name(), side}))->set_blocks_gate(true);
  }

  /// Once for each parameter, with the first benchmark in which it differs.
  void warn_of_parameters(const MatchedCases& cases) {
    const std::string& side = result_.sides(int(cases.side));
    for (const auto& [name, phrase] : parameter_differences(cases.base(), cases.changed())) {
      const bool is_the_sides_name =
          side.ends_with(name + "=" + parameter_of(*cases.match.changed.measured, name));
      if (is_the_sides_name || !differing_.insert(name).second) continue;
      warn("parameters-differ",
           fmt::format("the sides of {} differ in {}",
                       shortened(cases.match.changed.measured->name(), 80), phrase));
    }
  }

  /// A figure is no surer in a diff than it was in its run.
  void pass_on_warnings(const v1::Run& run, std::uint32_t side) {
    if (!passed_on_.insert(&run).second) return;
    for (const v1::Warning& warning : run.warnings()) {
      if (!side_codes_.emplace(side, warning.code()).second) continue;
      add_warning(result_, warning.code(),
                  fmt::format("in {}, {}", result_.sides(int(side)), warning.message()));
    }
  }

  void warn_of_same_programs() {
    for (const Comparison::Row& row : result_.rows()) {
      const bool has_changed = row.verdict() == v1::WORSE || row.verdict() == v1::BETTER;
      if (!row.decides() || !has_changed || !same_programs_.contains({row.side(), row.name()}))
        continue;
      return warn("same-program",
                  fmt::format("both sides of {} had the same executable and inputs, so the machine "
                              "changed, or a file that the program opens by itself",
                              shortened(row.name(), 80)));
    }
  }

  void warn_of_differences(const MatchedCases& cases) {
    const Match& match = cases.match;
    warn_of_parameters(cases);
    pass_on_warnings(*match.base.run, 0);
    pass_on_warnings(*match.changed.run, cases.side);
    if (match.base.measured->has_conditions() && is_same_program(cases.base(), cases.changed())) {
      same_programs_.emplace(cases.side, match.changed.measured->name());
    }
    const int before = match.base.measured->cpus_size();
    const int after = match.changed.measured->cpus_size();
    const bool are_chosen = match.base.measured->conditions().automatic_cores() &&
                            match.changed.measured->conditions().automatic_cores() &&
                            std::min(before, after) == 1;
    if (before != after && before > 0 && after > 0 && !are_chosen) {
      warn("cores-differ", fmt::format("one side ran on {} cores, another on {}", before, after));
    }
    const v1::Host& first = host_of(*match.base.run, *match.base.measured);
    const v1::Host& second = host_of(*match.changed.run, *match.changed.measured);
    if (first.name() != second.name() && !first.name().empty() && !second.name().empty()) {
      warn("hosts-differ",
           fmt::format("the results are from two hosts, {} and {}", first.name(), second.name()));
    }
  }

  void add_side(std::uint32_t side, const Matching& matching) {
    for (const Benchmark& each : matching.only_base) {
      const bool had_figures = !list_failure(each, 0);
      list_unmatched(each.measured->name(), side);
      if (had_figures && !is_region(*each.measured)) note_loss(each, side);
    }
    for (const Benchmark& each : matching.only_changed) {
      const bool has_failed = list_failure(each, side) && !was_skipped(*each.measured);
      list_unmatched(each.measured->name(), 0);
      if (has_failed) note_loss(each, side);
    }
    for (const Match& match : matching.matches) {
      const bool lacks_base = list_failure(match.base, 0);
      const bool lacks_changed = list_failure(match.changed, side);
      if (lacks_changed && !lacks_base) note_loss(match.changed, side);
      if (lacks_base || lacks_changed) continue;
      warn_of_differences(matches_.emplace_back(match, side, history_of_));
    }
    if (matching.base_suffix != matching.changed_suffix && !matching.matches.front().is_guess) {
      const auto procs = [](const std::string& suffix) {
        return suffix.empty() ? "1 or is not named" : suffix.substr(1);
      };
      warn("suffix-ignored",
           fmt::format(
               "names were matched without Go's suffix: GOMAXPROCS is {} in {}, and {} in {}",
               procs(matching.base_suffix), result_.sides(0), procs(matching.changed_suffix),
               result_.sides(int(side))));
    }
    if (matching.matches.empty()) {
      warn("nothing-shared", fmt::format("{} and {} share no benchmark; to compare different "
                                         "commands, give them the same name",
                                         result_.sides(0), result_.sides(int(side))));
    }
  }

  void choose_metric() {
    std::vector<std::string> with_values;
    for (const MatchedCases& cases : matches_) {
      const Match& match = cases.match;
      for (const v1::Case* each : {match.base.measured, match.changed.measured}) {
        for (const std::string& name : each->metric_order()) {
          std::vector<const MatchedCases*>& having = by_metric_[name];
          if (having.empty()) metrics_.push_back(name);
          if (!having.empty() && having.back() == &cases) continue;
          having.push_back(&cases);
          if (metric_of(*match.base.measured, name).has_median() &&
              metric_of(*match.changed.measured, name).has_median()) {
            with_values.push_back(name);
          }
        }
      }
    }
    const std::string& asked = options_.verdicts.metric();
    result_.set_metric(asked.empty() ? default_metric(with_values.empty() ? metrics_ : with_values)
                                     : asked);
    if (matches_.empty() || by_metric_.contains(result_.metric())) return;
    throw Failure(Failure::kInvalid, "no benchmark has the metric {}; they have {}",
                  result_.metric(), fmt::join(metrics_, ", "));
  }

  void list_those_without_metric() {
    const std::string& metric = result_.metric();
    for (const MatchedCases& cases : matches_) {
      const Match& match = cases.match;
      if (!match.base.measured->metrics().contains(metric) &&
          !match.changed.measured->metrics().contains(metric)) {
        if (is_region(*match.base.measured)) continue;
        list_unmatched(match.changed.measured->name(), std::nullopt, "it has no " + metric);
        // Unless the user chose the metric, nobody decided to leave this benchmark out of the gate.
        if (options_.verdicts.metric().empty()) note_loss(match.changed, std::nullopt);
      } else if (lacks_direction(match.base, metric)) {
        warn(
            "direction-assumed",
            fmt::format("less of {0} is taken to be better; if more is, add --higher {0}", metric));
      }
    }
  }

  void add_rows(const std::string& metric) {
    for (Comparison::Row& row :
         judge_separate(by_metric_.at(metric), metric, margin_of(options_.verdicts))) {
      row.set_decides(metric == result_.metric() && !row.region());
      *result_.add_rows() = std::move(row);
    }
  }

  void hide_small_changes() {
    std::map<std::pair<std::uint32_t, std::string>, std::uint32_t> hidden;
    google::protobuf::RepeatedPtrField<Comparison::Row> all;
    all.Swap(result_.mutable_rows());
    for (Comparison::Row& row : all) {
      if (!row.has_ratio() || std::abs(row.ratio() - 1) >= options_.threshold) {
        *result_.add_rows() = std::move(row);
      } else if (!row.region()) {
        ++hidden[{row.side(), row.metric()}];
      }
    }
    for (Comparison::Total& total : *result_.mutable_totals()) {
      total.set_hidden(hidden[{total.side(), total.metric()}]);
    }
  }

  const DiffOptions& options_;
  const HistoryOf& history_of_;
  Comparison result_;
  std::deque<MatchedCases> matches_;
  std::vector<std::string> metrics_;
  std::unordered_map<std::string, std::vector<const MatchedCases*>> by_metric_;
  std::set<std::string> warned_, differing_;
  std::set<const v1::Run*> passed_on_;
  std::set<std::pair<std::uint32_t, std::string>> side_codes_, same_programs_;
  /// Where each name and side stands in the result's `unmatched`.
  std::map<std::pair<std::string, std::optional<std::uint32_t>>, int> listed_;
};

}  // namespace

v1::Comparison diff_sides(const std::vector<Side>& sides, const DiffOptions& options,
                          const HistoryOf& history_of) {
  return Differ(sides, options, history_of).judge();
}

}  // namespace counters::analysis
