// What a task of the job array does on its node.
#pragma once

#include "client/slurm/job_folder.hpp"

namespace counters::client {

/// Measures those of the task's units that have no result yet. Throws Failure.
int execute_node_task(const std::string& job_folder);

}  // namespace counters::client
