#include "client/slurm/node_task.hpp"

#include <map>
#include <thread>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/measurement.hpp"
#include "engine/process/temporary_folder.hpp"
#include "engine/process/tool.hpp"

namespace counters::client {

int execute_node_task(const std::string& job_folder) {
  const JobFolder folder(job_folder);
  const std::vector<std::string> own = engine::own_environment();
  remote::Assignment assignment;
  folder.read("tasks/" + engine::find_variable(own, "SLURM_ARRAY_TASK_ID").value_or(""),
              assignment);
  const Arguments arguments{.environment = own_environment_with(assignment.variables())};
  // The service only chooses cores here, but it needs a store, and TMPDIR may be shared.
  const engine::TemporaryFolder state("/dev/shm");
  unsetenv("COUNTERS_SOCKET");
  for (const auto& [unit, measurement] :
       std::map(assignment.units().begin(), assignment.units().end())) {
    const std::string result = fmt::format("results/{}", unit);
    if (folder.has(result)) continue;
    if (folder.has("cancelled")) break;
    Link link({.state_dir = state.path()});
    v1::Run run = measure(measurement, arguments, link);
    // When Slurm ends the task, the command may get its signal first. That is no result.
    if (run.has_error()) std::this_thread::sleep_for(std::chrono::milliseconds(500));
    if (was_interrupted()) break;
    if (const auto node = engine::find_variable(own, "SLURMD_NODENAME"); node && run.has_host())
      run.mutable_host()->set_name(printable(*node));
    folder.write(result, run.SerializeAsString());
  }
  return 0;
}

}  // namespace counters::client
