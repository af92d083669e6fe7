// Divides a run among the tasks of a cluster.
#pragma once

#include "counters/remote/remote.pb.h"
#include "engine/process/command_setting.hpp"

namespace counters::experiments {

struct ClusterSize {
  std::size_t nodes = 1, most_tasks = 1;
};

/// Whether a benchmark has a set-up, another step or an output file. Benchmarks that execute at
/// once in one folder could then measure each other's files.
bool writes_files(const v1::RunSpec& spec);

/// Sets the units and batches of `job`, whose spec has been checked. `setting` is for finding the
/// commands' programs. A job that writes files in the user's own folder is one batch.
void divide_job(remote::Job& job, const ClusterSize& cluster,
                const engine::CommandSetting& setting);

/// The spec of the benchmark that a unit belongs to.
const v1::RunSpec& benchmark_of(const remote::Job& job, const remote::Job::Unit& unit);
remote::Measurement measurement_of(const remote::Job& job, const remote::Job::Unit& unit);

}  // namespace counters::experiments
