#include "engine/workloads/suite/suite_record.hpp"

#include <fmt/format.h>

#include "analysis/compare/comparison.hpp"
#include "engine/workloads/suite/suite_plan.hpp"
#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::engine {

void SuiteRecord::add(const std::string& benchmark, v1::Run part) {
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

v1::Run SuiteRecord::finish(const std::string& id) && {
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
  const v1::CommandSpec& first = run_.spec().suite().benchmarks(0).command();
  if (!first.has_compare() || (run_.has_error() && run_.error().code() != v1::Error::WORKLOAD)) {
    return std::move(run_);
  }
  comparison_.set_id(id);
  *comparison_.mutable_sides() = run_.spec().suite().sides();
  *comparison_.mutable_warnings() = run_.warnings();
  analysis::conclude_suite(first.compare(), comparison_);
  run_.mutable_comparison()->Swap(&comparison_);
  return std::move(run_);
}

void SuiteRecord::add_failure(const std::string& benchmark, v1::Run& part) {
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

}  // namespace counters::engine
