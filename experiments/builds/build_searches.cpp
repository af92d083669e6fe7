#include "experiments/builds/build_searches.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "analysis/compare/rows.hpp"
#include "analysis/statistics/subsets.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/command/counting_passes.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::experiments {
namespace {

using analysis::Items;

/// A subset of the flags may lose this share of the effect of all flags, on a logarithmic scale,
/// and still count as having the effect.
constexpr double kLostShare = 0.1;
constexpr std::chrono::seconds kTrialBudget{3};

class FlagSearcher {
 public:
  FlagSearcher(Builder& builder, const Values& fixed, const Items& flags, const Workshop& workshop)
      : builder_(builder),
        fixed_(fixed),
        flags_(flags),
        workshop_(workshop),
        none_(require(build("no flag", {}))),
        all_(require(build("all flags", flags))) {}

  Candidates search() && {
    require(none_);
    for (const std::string& flag : flags_) found_.add_tried(printable(flag));
    const std::optional<Items> minimal = find_minimal();
    Candidates candidates{{none_, all_}};
    if (minimal) {
      for (const std::string& flag : *minimal) found_.add_minimal(printable(flag));
      candidates.products.insert(candidates.products.begin() + 1, build("minimal flags", *minimal));
    }
    candidates.spec = builder_.plan_run(candidates.products, workshop_);
    found_.set_builds(static_cast<std::uint32_t>(built_.size()));
    *candidates.spec.mutable_command()->mutable_builds()->mutable_flags() = found_;
    return candidates;
  }

 private:
  static Product require(Product product) {
    check_unchanged(product);
    if (!product.build.has_failure()) return product;
    throw Failure(Failure::kWorkload, "with {}, {}", product.build.name(), product.build.failure());
  }

  /// Reports progress, assuming the usual cost of about two builds for each flag.
  void report(const std::string& activity) const {
    workshop_.progress(activity, double(built_.size()) / double(2 * flags_.size() + 2));
  }

  Product build(const std::string& name, const Items& flags) {
    report(fmt::format("building with {} of the flags", flags.size()));
    Values values = fixed_;
    values["flags"] = fmt::format("{}", fmt::join(flags, " "));
    built_.insert(values["flags"]);
    return builder_.build(name, values, workshop_);
  }

  /// These runs only steer the search, so they are not stored.
  v1::Run compare(const Product& base, const Product& changed, std::optional<double> limit) {
    v1::RunSpec spec = builder_.recipe().spec;
    v1::CommandSpec& workload = *spec.mutable_command();
    *workload.add_commands() = base.command;
    *workload.add_commands() = changed.command;
    if (limit) {
      workload.mutable_compare()->set_margin(*limit);
      workload.mutable_compare()->set_fail_above(*limit);
      if (!spec.has_repeat() && !spec.has_budget()) *spec.mutable_budget() = to_proto(kTrialBudget);
    }
    const bool passes_decide =
        engine::comes_from_passes(workload.compare().metric(), spec, workshop_.setting.environment);
    spec.set_simulate(spec.simulate() && passes_decide);
    if (passes_decide) {
      spec.clear_budget();
      spec.set_repeat(1);
    }
    found_.set_comparisons(found_.comparisons() + 1);
    engine::CommandSetting setting = workshop_.setting;
    setting.only_steers = true;
    v1::Run run = engine::CommandPlan(spec).measure(
        workshop_.cores, setting, [&](const std::string& activity, double) { report(activity); });
    const bool is_the_subsets = limit && run.error().code() == v1::Error::WORKLOAD;
    if (run.has_error() && !is_the_subsets) throw to_failure(run.error());
    return run;
  }

  static v1::Comparison::Row deciding_row(const v1::Run& run) {
    const v1::Comparison::Row* largest = analysis::find_largest_change(run.comparison());
    return largest != nullptr ? *largest : v1::Comparison::Row();
  }

  std::optional<Items> find_minimal() {
    found_.set_effect(v1::SAME);
    if (none_.identity == all_.identity) return std::nullopt;
    const v1::Run first = compare(none_, all_, std::nullopt);
    const v1::Comparison::Row whole = deciding_row(first);
    found_.set_effect(whole.verdict());
    if (whole.verdict() == v1::INCOMPARABLE) {
      throw Failure(Failure::kWorkload, "{} cannot decide: {}", whole.metric(), whole.reason());
    }
    if (whole.verdict() != v1::BETTER && whole.verdict() != v1::WORSE) return std::nullopt;
    if (has_harness(first)) builder_.follow_benchmark(whole.name());
    const double effect = whole.has_ratio() ? std::abs(std::log(whole.ratio())) : 1;
    limit_ =
        std::max(std::expm1(kLostShare * effect), std::min(whole.margin(), std::expm1(effect / 4)));
    answers_ = {{none_.identity, false}, {all_.identity, true}};
    return analysis::minimal_subset(flags_,
                                    [&](const Items& subset) { return has_effect(subset); });
  }

  bool has_effect(const Items& subset) {
    const Product product = build(fmt::format("{} of the flags", subset.size()), subset);
    if (product.build.has_failure()) return false;
    const auto [answer, is_new] = answers_.try_emplace(product.identity);
    if (!is_new) return answer->second;
    // Order the two sides so that WORSE means that the subset has lost the effect, whether that
    // effect is a gain or a loss.
    const v1::Run run = found_.effect() == v1::BETTER ? compare(all_, product, limit_)
                                                      : compare(product, all_, limit_);
    const v1::Comparison::Row row = deciding_row(run);
    const double loss = row.higher_is_better() ? 1 - row.ratio() : row.ratio() - 1;
    return answer->second = run.comparison().gate() == v1::Comparison::PASSED ||
                            (run.comparison().gate() == v1::Comparison::UNDECIDED &&
                             row.has_ratio() && loss <= limit_);
  }

  Builder& builder_;
  const Values& fixed_;
  const Items& flags_;
  const Workshop& workshop_;
  std::set<std::string> built_;
  Product none_, all_;
  v1::FlagSearch found_;
  double limit_ = 0;
  /// Whether a product has the effect, keyed by its identity, so that equal code is measured once.
  std::map<std::string, bool> answers_;
};

}  // namespace

Candidates build_matrix(Builder& builder, const Settings& settings, const Workshop& workshop) {
  const std::vector<Values> all = combinations(settings, engine::kMaxCommands);
  Candidates candidates;
  for (const Values& values : all) {
    const std::string name = describe_values(settings, values);
    workshop.progress("building " + name, double(candidates.products.size()) / double(all.size()));
    candidates.products.push_back(builder.build(name, values, workshop));
  }
  candidates.spec = builder.plan_run(candidates.products, workshop);
  for (const Setting& setting : settings) {
    v1::BuildSpec::Setting& added =
        *candidates.spec.mutable_command()->mutable_builds()->add_settings();
    added.set_name(setting.name);
    for (const std::string& value : setting.values) added.add_values(printable(value));
  }
  return candidates;
}

Candidates search_flags(Builder& builder, const Values& fixed,
                        const std::vector<std::string>& flags, const Workshop& workshop) {
  return FlagSearcher(builder, fixed, flags, workshop).search();
}

}  // namespace counters::experiments
