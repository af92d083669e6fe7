// Asks Slurm through its own programs. A run's tasks are found by their name, so no job id is kept.
#pragma once

#include <optional>

#include "engine/host/system_files.hpp"
#include "experiments/elsewhere/batches.hpp"

namespace counters::client {

/// Throws a Failure with the remedy if there is no such cluster or partition.
experiments::ClusterSize ask_cluster_size(const std::string& partition);

/// Submits these tasks of the array whose files are in `folder`. Throws Failure if Slurm refuses.
void submit_tasks(const remote::Job& job, const std::vector<int>& tasks,
                  const engine::Path& folder);

struct QueueState {
  int pending = 0, running = 0;
  int ending = 0;  ///< Slurm does not say yet why they have ended.
  bool has_cancelled = false;
  std::string reason;  ///< Why a task is pending.
};

/// Throws Failure if Slurm does not answer.
QueueState ask_queue(const std::string& run_id);
void cancel_tasks(const std::string& run_id);

}  // namespace counters::client
