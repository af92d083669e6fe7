#include "analysis/compare/builds.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include "analysis/compare/conclusion.hpp"
#include "analysis/compare/rows.hpp"
#include "analysis/compare/verdict.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

using v1::Build;
using v1::Comparison;

constexpr double kNoVariation = 1e-8;

using Builds = std::vector<const Build*>;

/// Two builds that differ in one setting alone.
struct Contrast {
  const Build *base, *changed;
};

std::string value_in(const Build& build, const std::string& setting) {
  return build.settings().contains(setting) ? build.settings().at(setting) : "";
}

class BuildJudge {
 public:
  BuildJudge(const v1::Run& run, Comparison& comparison)
      : run_(run), spec_(run.spec().command().builds()), comparison_(comparison) {
    for (const Build& build : spec_.builds()) {
      if (build.has_side()) measured_.push_back(&build);
    }
  }

  void add_ranking() {
    rank();
    conclude();
    warn_of_outputs();
  }

  void add_effects() {
    std::vector<std::string> metrics{comparison_.metric()};
    if (metrics.front() != kInstructions) metrics.emplace_back(kInstructions);
    for (const std::string& metric : metrics) {
      Builds having = measured_;
      std::erase_if(having, [&](const Build* build) {
        return metric_of(case_of(*build), metric).median() <= 0;
      });
      for (const v1::BuildSpec::Setting& setting : spec_.settings()) {
        for (const std::string& value : setting.values())
          add_effect(setting, value, metric, having);
      }
    }
  }

 private:
  const v1::Case& case_of(const Build& build) const { return run_.cases(int(build.side())); }

  void rank() {
    const std::string& name = comparison_.metric();
    const auto cost = [&](const Build& build) -> double {
      const v1::Metric& metric = metric_of(case_of(build), name);
      if (!build.has_side() || !metric.has_median()) return INFINITY;
      return is_higher_better(name, metric) ? -metric.median() : metric.median();
    };
    auto& ranked = *comparison_.mutable_builds() = spec_.builds();
    std::stable_sort(ranked.pointer_begin(), ranked.pointer_end(),
                     [&](const Build* a, const Build* b) {
                       return std::pair(cost(*a), a->side()) < std::pair(cost(*b), b->side());
                     });
    if (!ranked.empty() && std::isinf(cost(ranked[0]))) {
      add_warning(comparison_, "not-ranked",
                  fmt::format("no build has a value for {}, so they are in no order", name));
    }
  }

  void conclude() {
    if (measured_.size() > 1 && run_.spec().command().commands_size() == 1) {
      comparison_.set_verdict(v1::SAME);
      if (comparison_.has_gate()) comparison_.set_gate(Comparison::PASSED);
    }
    for (const Build& build : spec_.builds()) {
      if (!build.has_failure()) continue;
      add_warning(comparison_, "build-failed",
                  fmt::format("{} is left out: {}", build.name(),
                              build.has_failure_cause() ? build.failure_cause() : build.failure()));
      if (comparison_.gate() == Comparison::PASSED) comparison_.set_gate(Comparison::UNDECIDED);
    }
  }

  /// Against the setting's first value that any of the builds has.
  std::vector<Contrast> contrasts(const v1::BuildSpec::Setting& setting, const std::string& value,
                                  const Builds& among) const {
    const auto first = std::ranges::find_first_of(
        setting.values(), among, {}, {},
        [&](const Build* build) { return value_in(*build, setting.name()); });
    std::vector<Contrast> found;
    if (first == setting.values().end() || *first == value) return found;
    for (const Build* base : among) {
      for (const Build* changed : among) {
        const auto is_as_wanted = [&](const v1::BuildSpec::Setting& each) {
          const std::string before = value_in(*base, each.name());
          const std::string after = value_in(*changed, each.name());
          return &each == &setting ? before == *first && after == value : before == after;
        };
        if (std::ranges::all_of(spec_.settings(), is_as_wanted)) found.push_back({base, changed});
      }
    }
    return found;
  }

  void warn_of_outputs() {
    if (spec_.output_varies()) {
      return add_warning(comparison_, "output-unchecked",
                         "the program's output differs from one execution to the next, so "
                         "whether the builds agree is not known");
    }
    std::vector<std::string> culprits;
    for (const v1::BuildSpec::Setting& setting : spec_.settings()) {
      for (const std::string& value : setting.values()) {
        const auto differs = [](const Contrast& of) {
          return of.base->output() != of.changed->output();
        };
        if (std::ranges::none_of(contrasts(setting, value, measured_), differs)) continue;
        culprits.push_back(setting.name() + "=" + value);
      }
    }
    const bool is_named = !culprits.empty();
    for (const Build* build : measured_) {
      if (!is_named && build->output() != measured_.front()->output())
        culprits.push_back(build->name());
    }
    if (culprits.empty()) return;
    add_warning(comparison_, "output-differs",
                fmt::format("the program's output changes with {}", fmt::join(culprits, ", ")));
  }

  /// In every round, the geometric means of both sides. Among many builds few rounds are whole, and
  /// then samples that were set aside count too: their order was random, so they are noisy but
  /// fair.
  std::vector<Pair> mean_pairs(const std::vector<Contrast>& all, const std::string& metric) const {
    constexpr std::size_t kEnoughRounds = 20;
    std::vector<Pair> every, whole;
    for (int round = 0; round < run_.cases(0).samples_size(); ++round) {
      bool is_whole = true;
      const auto root_of = [&](const Build* build) {
        const v1::Sample& sample = case_of(*build).samples(round);
        is_whole = is_whole && !sample.has_set_aside();
        const auto found = sample.values().find(metric);
        return found == sample.values().end() ? std::nan("")
                                              : std::pow(found->second, 1.0 / double(all.size()));
      };
      Pair mean{1, 1};
      for (const Contrast& each : all)
        mean = {mean.base * root_of(each.base), mean.changed * root_of(each.changed)};
      if (!std::isfinite(mean.base + mean.changed)) continue;
      every.push_back(mean);
      if (is_whole) whole.push_back(mean);
    }
    return whole.size() >= kEnoughRounds || (all.size() == 1 && !whole.empty()) ? whole : every;
  }

  /// Of the variance in the logarithm of the metric among the builds, by this setting on its own.
  std::optional<double> share_of(const std::string& setting, const std::string& metric,
                                 const Builds& among) const {
    std::map<std::string, std::pair<double, double>> sums;  // With their counts.
    double sum = 0;
    double squares = 0;
    for (const Build* build : among) {
      const double logarithm = std::log(metric_of(case_of(*build), metric).median() /
                                        metric_of(case_of(*among.front()), metric).median());
      sums[value_in(*build, setting)].first += logarithm;
      ++sums[value_in(*build, setting)].second;
      sum += logarithm;
      squares += logarithm * logarithm;
    }
    const auto count = static_cast<double>(among.size());
    double between = -sum * sum / count;
    for (const auto& [value, own] : sums) between += own.first * own.first / own.second;
    const double share = between / (squares - sum * sum / count);
    return std::isfinite(share) && squares > kNoVariation
               ? std::optional(std::clamp(share, 0.0, 1.0))
               : std::nullopt;
  }

  void add_effect(const v1::BuildSpec::Setting& setting, const std::string& value,
                  const std::string& metric, const Builds& among) {
    std::vector<Contrast> all = contrasts(setting, value, among);
    std::erase_if(all, [&](const Contrast& each) {
      return find_mismatch(case_of(*each.base), case_of(*each.changed), metric).has_value();
    });
    if (all.empty()) return;
    std::vector<double> ratios;
    bool has_few_passes = false;
    std::vector<double> before{1, 1}, after{1, 1};  // The extremes of their geometric means.
    for (const Contrast& each : all) {
      const v1::Metric& base = metric_of(case_of(*each.base), metric);
      const v1::Metric& changed = metric_of(case_of(*each.changed), metric);
      ratios.push_back(changed.median() / base.median());
      has_few_passes = has_few_passes || base.few_passes() || changed.few_passes();
      const auto root = [&](double of) { return std::pow(of, 1.0 / double(all.size())); };
      before = {before[0] * root(base.low()), before[1] * root(base.high())};
      after = {after[0] * root(changed.low()), after[1] * root(changed.high())};
    }
    const std::vector<Pair> pairs = mean_pairs(all, metric);
    Comparison::Effect& effect = *comparison_.add_effects();
    Comparison::Row& row = *effect.mutable_change() =
        begin_row(case_of(*all[0].base), case_of(*all[0].changed), metric);
    const double margin = run_.spec().command().compare().margin();
    if (row.source() == v1::SIMULATED) {
      row.set_base(std::sqrt(before[0] * before[1]));
      row.set_new_(std::sqrt(after[0] * after[1]));
      judge_exact(before, after, margin, row);
      if (has_few_passes) withhold_for_few_passes(row);
    } else if (!pairs.empty()) {
      judge_pairs(pairs, {.margin = margin, .higher_is_better = row.higher_is_better()}, row);
    }
    if (std::ranges::all_of(
            all, [](const Contrast& of) { return of.base->side() == of.changed->side(); })) {
      row.set_verdict(v1::SAME);  // It changes no code, however few the samples.
      row.clear_reason();
    }
    effect.set_setting(setting.name());
    row.set_name(setting.name() + "=" + value);
    row.set_base_case(value_in(*all[0].base, setting.name()));
    row.set_new_case(value);
    effect.set_least(std::ranges::min(ratios));
    effect.set_most(std::ranges::max(ratios));
    const std::optional<double> share = share_of(setting.name(), metric, among);
    if (share && row.verdict() != v1::INCONCLUSIVE)
      effect.set_share(*share);  // Else it is of noise.
  }

  const v1::Run& run_;
  const v1::BuildSpec& spec_;
  Comparison& comparison_;
  Builds measured_;
};

}  // namespace

void add_build_ranking(const v1::Run& run, v1::Comparison& comparison) {
  BuildJudge(run, comparison).add_ranking();
}

void add_setting_effects(const v1::Run& run, v1::Comparison& comparison) {
  BuildJudge(run, comparison).add_effects();
}

}  // namespace counters::analysis
