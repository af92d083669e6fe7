#include "experiments/elsewhere/batches.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <queue>

#include "engine/harnesses/recognition.hpp"
#include "proto/times.hpp"

namespace counters::experiments {
namespace {

// Slurm takes a few seconds to start a task, so one should last much longer. But a task that is
// lost or late holds up the whole run.
constexpr double kShortestTaskSeconds = 2;
constexpr double kLongestTaskSeconds = 300;
constexpr std::size_t kMostShards = 32;

bool can_shard(const v1::RunSpec& benchmark, const engine::CommandSetting& setting) {
  return benchmark.has_command() && engine::may_be_harness(benchmark.command(), setting);
}

/// A rough guess, as nothing is executed on the machine that submits.
double seconds_of(const v1::RunSpec& benchmark, const remote::Job::Unit& unit) {
  constexpr double kUsualSeconds = 2, kShardSeconds = 20;
  if (benchmark.has_budget())
    return std::chrono::duration<double>(from_proto(benchmark.budget())).count();
  return unit.shards() > 1 ? kShardSeconds : kUsualSeconds;
}

}  // namespace

bool writes_files(const v1::RunSpec& spec) {
  const auto has_steps = [](const v1::Command& each) {
    return each.has_setup() || each.has_prepare() || each.has_cleanup();
  };
  return std::ranges::any_of(spec.command().commands(), has_steps) ||
         spec.command().output() == v1::TO_FILE ||
         std::ranges::any_of(spec.suite().benchmarks(), writes_files);
}

const v1::RunSpec& benchmark_of(const remote::Job& job, const remote::Job::Unit& unit) {
  const v1::RunSpec& whole = job.run().spec();
  return whole.has_suite() ? whole.suite().benchmarks().at(static_cast<int>(unit.benchmark()))
                           : whole;
}

remote::Measurement measurement_of(const remote::Job& job, const remote::Job::Unit& unit) {
  remote::Measurement measurement;
  v1::RunSpec& spec = *measurement.mutable_spec() = benchmark_of(job, unit);
  measurement.set_suite_size(std::max(job.run().spec().suite().benchmarks_size(), 1));
  if (unit.shards() == 1) return measurement;
  spec.mutable_command()->mutable_harness()->set_shards(unit.shards());
  spec.mutable_command()->mutable_harness()->set_shard(unit.shard());
  return measurement;
}

void divide_job(remote::Job& job, const ClusterSize& cluster,
                const engine::CommandSetting& setting) {
  const std::size_t benchmarks = std::max(job.run().spec().suite().benchmarks_size(), 1);
  const std::size_t most_tasks =
      writes_files(job.run().spec()) && !job.is_sent() ? 1 : cluster.most_tasks;
  const std::size_t nodes = std::min(cluster.nodes, most_tasks);
  std::vector<std::pair<double, std::uint32_t>> units;  // Their seconds, and their indices.
  double total = 0;
  for (remote::Job::Unit unit; unit.benchmark() < benchmarks;
       unit.set_benchmark(unit.benchmark() + 1)) {
    const std::size_t wanted = std::min((nodes + benchmarks - 1) / benchmarks, kMostShards);
    unit.set_shards(
        wanted > 1 && can_shard(benchmark_of(job, unit), setting) ? std::uint32_t(wanted) : 1);
    for (unit.set_shard(0); unit.shard() < unit.shards(); unit.set_shard(unit.shard() + 1)) {
      total +=
          units.emplace_back(seconds_of(benchmark_of(job, unit), unit), job.units_size()).first;
      *job.add_units() = unit;
    }
  }
  // Equally many for each node.
  const auto waves =
      static_cast<std::size_t>(std::ceil(total / kLongestTaskSeconds / double(nodes)));
  const std::size_t tasks =
      std::min({nodes * std::max<std::size_t>(waves, 1), most_tasks, units.size(),
                static_cast<std::size_t>(std::max(total / kShortestTaskSeconds, 1.0))});
  // The longest unit goes to the emptiest batch.
  using Load = std::pair<double, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> loads;
  for (; loads.size() < tasks; job.add_batches()) loads.emplace(0, job.batches_size());
  std::ranges::stable_sort(units, std::greater(), &std::pair<double, std::uint32_t>::first);
  for (const auto& [seconds, unit] : units) {
    const auto [load, batch] = loads.top();
    loads.pop();
    job.mutable_batches(batch)->add_units(unit);
    loads.emplace(load + seconds, batch);
  }
  for (remote::Job::Batch& batch : *job.mutable_batches())
    std::ranges::sort(*batch.mutable_units());
}

}  // namespace counters::experiments
