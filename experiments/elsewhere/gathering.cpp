#include "experiments/elsewhere/gathering.hpp"

#include <map>
#include <set>

#include "analysis/compare/comparison.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/suite/suite_record.hpp"
#include "experiments/elsewhere/batches.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::experiments {
namespace {

/// Puts the benchmarks back in the order in which their harness listed them.
void interleave_cases(std::vector<v1::Run>& shards, v1::Run& whole) {
  std::multimap<std::pair<int, std::size_t>, v1::Case*> order;
  for (std::size_t shard = 0; shard < shards.size(); ++shard) {
    std::map<std::string, int> places;
    for (v1::Case& each : *shards[shard].mutable_cases())
      order.insert(
          {{places.try_emplace(each.benchmark(), places.size()).first->second, shard}, &each});
  }
  for (const auto& [place, each] : order) *whole.add_cases() = std::move(*each);
}

/// The rows of each shard have the error rate of all the benchmarks already.
v1::Run join_shards(std::vector<v1::Run> shards, const v1::RunSpec& benchmark) {
  const auto has_nothing = [](const v1::Run& shard) {
    return shard.has_error() && shard.spec().command().harness().listing().empty();
  };
  if (std::ranges::all_of(shards, has_nothing)) return std::move(shards.front());
  v1::Run whole;
  v1::Comparison comparison;
  *whole.mutable_spec() = benchmark;
  const std::string* listing = nullptr;
  std::set<std::string> warned;
  for (std::size_t index = 0; index < shards.size(); ++index) {
    v1::Run& shard = shards[index];
    const std::string& own = shard.spec().command().harness().listing();
    if (listing == nullptr && !shard.has_error()) listing = &own;
    if (!shard.has_error() && own != *listing) {
      *shard.mutable_error() =
          to_error(Failure(Failure::kWorkload,
                           "its node lists other benchmarks than the first; choose alike nodes "
                           "with --slurm-option=--constraint=..."));
      shard.clear_comparison();
    }
    if (shard.has_error() && !whole.has_error()) *whole.mutable_error() = shard.error();
    if (shard.has_error() && !shard.has_comparison() &&
        (own.empty() || listing == nullptr || own != *listing)) {
      shard.clear_cases();
      v1::Comparison::Unmatched& lost = *comparison.add_unmatched();
      lost.set_name(fmt::format("part {} of {} of the benchmarks", index + 1, shards.size()));
      lost.set_failure(cause_of(shard.error()));
      lost.set_blocks_gate(true);
      add_warning(whole, "benchmarks-lost",
                  fmt::format("{} has no figures: {}", lost.name(), lost.failure()));
    }
    for (const v1::Warning& warning : shard.warnings()) {
      if (warned.insert(warning.message()).second) *whole.add_warnings() = warning;
    }
    if (!shard.has_comparison()) continue;
    *whole.mutable_spec()->mutable_command()->mutable_compare() = shard.spec().command().compare();
    comparison.mutable_rows()->MergeFrom(shard.comparison().rows());
    comparison.mutable_unmatched()->MergeFrom(shard.comparison().unmatched());
    *comparison.mutable_sides() = shard.comparison().sides();
    comparison.set_cores(std::max(comparison.cores(), shard.comparison().cores()));
  }
  // It was no harness after all, and the first shard has measured all of it.
  if (!shards.front().has_error() && listing->empty()) return std::move(shards.front());
  interleave_cases(shards, whole);
  whole.set_state(whole.has_error() ? v1::FAILED : v1::DONE);
  if (whole.cases().empty()) {
    for (v1::Case& each : engine::CommandPlan(benchmark).cases())
      *whole.add_cases() = std::move(each);
  }
  if (comparison.sides().empty()) return whole;
  comparison.set_of_harness(true);
  *comparison.mutable_warnings() = whole.warnings();
  analysis::conclude_suite(whole.spec().command().compare(), comparison);
  *whole.mutable_comparison() = std::move(comparison);
  return whole;
}

class Gatherer {
 public:
  Gatherer(const remote::Job& job, const ReadUnit& read) : job_(job), read_(read) {}

  v1::Run gather() && {
    const v1::Run& submitted = job_.run();
    v1::Run run;
    if (submitted.spec().has_suite()) {
      run.set_state(v1::DONE);
      *run.mutable_spec() = submitted.spec();
      engine::SuiteRecord record(std::move(run));
      for (const v1::RunSpec& each : submitted.spec().suite().benchmarks())
        record.add(each.command().benchmark(), next_benchmark());
      run = std::move(record).finish(submitted.id());
    } else {
      run = next_benchmark();
    }
    run.set_id(submitted.id());
    if (run.has_comparison()) run.mutable_comparison()->set_id(submitted.id());
    run.set_label(submitted.label());
    run.set_version(submitted.version());
    *run.mutable_submitted() = submitted.submitted();
    if (submitted.has_revision()) *run.mutable_revision() = submitted.revision();
    if (started_) *run.mutable_started() = *started_;
    *run.mutable_finished() = current_time();
    for (const auto& [name, host] : hosts_) *run.add_hosts() = host;
    if (!hosts_.empty()) *run.mutable_host() = run.hosts(0);
    return run;
  }

 private:
  v1::Run next_unit() {
    const v1::RunSpec& benchmark = benchmark_of(job_, job_.units(next_));
    v1::Run part;
    try {
      part = read_(next_++);
    } catch (const Failure& failure) {
      *part.mutable_error() = to_error(failure);
    }
    if (part.has_host()) {
      hosts_.try_emplace(part.host().name(), part.host());
      for (v1::Case& each : *part.mutable_cases()) each.set_host(part.host().name());
    }
    if (part.has_started() && (!started_ || part.started().seconds() < started_->seconds()))
      started_ = part.started();
    if (part.has_spec()) return part;
    part.set_state(v1::FAILED);
    *part.mutable_spec() = benchmark;
    if (!benchmark.has_command()) return part;
    for (v1::Case& each : engine::CommandPlan(benchmark).cases())
      *part.add_cases() = std::move(each);
    return part;
  }

  v1::Run next_benchmark() {
    const remote::Job::Unit& first = job_.units().at(next_);
    if (first.shards() == 1) return next_unit();
    std::vector<v1::Run> shards(first.shards());
    for (v1::Run& shard : shards) shard = next_unit();
    return join_shards(std::move(shards), benchmark_of(job_, first));
  }

  const remote::Job& job_;
  const ReadUnit& read_;
  int next_ = 0;
  std::map<std::string, v1::Host> hosts_;
  std::optional<google::protobuf::Timestamp> started_;
};

}  // namespace

v1::Run gather(const remote::Job& job, const ReadUnit& read) {
  return Gatherer(job, read).gather();
}

}  // namespace counters::experiments
