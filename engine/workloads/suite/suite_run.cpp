// Measures the benchmarks of a suite in turn, and makes one run of them.
#include <fmt/format.h>

#include <map>

#include "analysis/compare/comparison.hpp"
#include "base/text.hpp"
#include "engine/sampling/run_record.hpp"
#include "engine/workloads/suite/suite_plan.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::engine {
namespace {

class SuiteRecord {
 public:
  SuiteRecord(const SuitePlan& plan, const Place& place, const PartSink& on_part)
      : plan_(plan), on_part_(on_part), run_(begin_run(plan.spec, {}, place)) {}

  void add(const std::string& benchmark, v1::Run part) {
    for (const v1::Warning& warning : part.warnings()) {
      warnings_[warning.code()].push_back(benchmark + ": " + warning.message());
    }
    for (v1::Comparison::Row& row : *part.mutable_comparison()->mutable_rows()) {
      if (!row.region() && !part.comparison().of_harness()) row.set_name(benchmark);
      *comparison_.add_rows() = std::move(row);
    }
    comparison_.mutable_unmatched()->MergeFrom(part.comparison().unmatched());
    if (part.comparison().of_harness()) comparison_.set_of_harness(true);
    if (part.has_error()) add_failure(benchmark, part);
    if (on_part_) on_part_(part);
    for (v1::Case& each : *part.mutable_cases()) {
      comparison_.set_cores(std::max<std::uint32_t>(comparison_.cores(), each.cpus_size()));
      if (is_region(each) && run_.cases_size() >= kMostImportedCases - kMaxSuiteCommands) {
        warnings_["regions-incomplete"] = {"the suite has more regions than a run can keep"};
        continue;
      }
      *run_.add_cases() = std::move(each);
    }
  }

  v1::Run finish(const std::string& id) && {
    for (const auto& [code, messages] : warnings_) {
      add_warning(run_, code,
                  messages.size() == 1 ? messages.front()
                                       : fmt::format("{} (and {} more like this)", messages.front(),
                                                     messages.size() - 1));
    }
    if (failures_ > 1 && run_.error().code() == v1::Error::WORKLOAD) {
      run_.mutable_error()->mutable_message()->insert(
          0, fmt::format("{} benchmarks failed, the first being ", failures_));
    }
    const v1::CommandSpec& first = plan_.benchmarks.front().spec.command();
    if (!first.has_compare() || (run_.has_error() && run_.error().code() != v1::Error::WORKLOAD)) {
      return std::move(run_);
    }
    comparison_.set_id(id);
    *comparison_.mutable_sides() = plan_.spec.suite().sides();
    *comparison_.mutable_warnings() = run_.warnings();
    analysis::conclude_suite(first.compare(), comparison_);
    run_.mutable_comparison()->Swap(&comparison_);
    return std::move(run_);
  }

 private:
  void add_failure(const std::string& benchmark, v1::Run& part) {
    const std::string& message = part.error().message();
    const std::string& reason = cause_of(part.error());
    // A harness has listed its failed benchmarks itself, and the others keep their figures.
    if (!has_harness(part)) {
      for (v1::Case& each : *part.mutable_cases()) each.set_failure(reason);
      v1::Comparison::Unmatched& unmatched = *comparison_.add_unmatched();
      unmatched.set_name(benchmark);
      unmatched.set_failure(reason);
      unmatched.set_blocks_gate(true);
    }
    run_.set_state(v1::FAILED);
    if (++failures_ > 1 && part.error().code() == v1::Error::WORKLOAD) return;
    *run_.mutable_error() = part.error();
    run_.mutable_error()->set_message(benchmark + ": " + message);
    if (part.error().has_cause()) run_.mutable_error()->set_cause(benchmark + ": " + reason);
  }

  const SuitePlan& plan_;
  const PartSink& on_part_;
  v1::Run run_;
  v1::Comparison comparison_;
  std::map<std::string, std::vector<std::string>> warnings_;  ///< By their code.
  int failures_ = 0;
};

}  // namespace

v1::Run SuitePlan::measure(HeldCores& cores, const CommandSetting& setting,
                           const ProgressSink& progress) const {
  const auto now = [&] { return std::chrono::steady_clock::now() - cores.waited(); };
  const auto end = now() + setting.lease_duration;
  SuiteRecord record(*this, cores.narrow(), setting.on_part);
  double done = 0;
  CommandSetting own = setting;
  auto earlier = setting.earlier.begin();
  for (const CommandPlan& benchmark : benchmarks) {
    const auto began = now();
    const Nanoseconds limit = from_proto(benchmark.spec.timeout());
    const bool has_limit = benchmark.spec.has_timeout() && began + limit < end;
    const auto first = earlier;
    std::ranges::advance(earlier, benchmark.spec.command().commands_size(), setting.earlier.end());
    own.earlier.assign(first, earlier);
    own.lease_duration = has_limit ? limit : end - began;
    v1::Run part = benchmark.measure(cores, own, [&](const std::string& activity, double share) {
      progress(activity, (done + share) / static_cast<double>(benchmarks.size()));
    });
    ++done;
    own.checks_clock = spec.strict();
    if (part.error().code() == v1::Error::STOPPED && has_limit && now() > began + limit) {
      part.mutable_error()->set_code(v1::Error::WORKLOAD);
      part.mutable_error()->clear_cause();
      part.mutable_error()->set_message("it timed out after " + format_duration(limit));
    }
    const bool goes_on = !part.has_error() || part.error().code() == v1::Error::WORKLOAD;
    record.add(benchmark.spec.command().benchmark(), std::move(part));
    if (!goes_on) break;
  }
  return std::move(record).finish(setting.run_id);
}

}  // namespace counters::engine
