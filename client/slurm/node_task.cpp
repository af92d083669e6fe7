#include "client/slurm/node_task.hpp"

#include <algorithm>
#include <map>
#include <thread>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/measurement.hpp"
#include "engine/process/temporary_folder.hpp"
#include "engine/process/tool.hpp"
#include "experiments/elsewhere/parcel.hpp"
#include "experiments/elsewhere/relocation.hpp"
#include "proto/errors.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

void move_to_own_copy(remote::Assignment& assignment, const JobFolder& folder,
                      const std::string& task) {
  const engine::Path work = folder.path() / "work", copy = folder.path() / ("work-" + task);
  remote::Manifest files;
  folder.read("files", files);
  std::map<std::string, engine::Path> sources;
  for (const remote::Manifest::Entry& entry : files.entries())
    sources[entry.digest()] = work / entry.path();
  engine::remove_folder(copy);
  create_directory(copy);
  experiments::unpack(files, copy, [&](const std::string& digest) { return sources.at(digest); });
  for (auto& [unit, measurement] : *assignment.mutable_units())
    experiments::relocate(*measurement.mutable_spec(), work, copy);
}

/// One that an earlier try started may be what ended that try, so it comes last.
std::vector<std::uint32_t> units_in_order(const remote::Assignment& assignment,
                                          const JobFolder& folder) {
  const std::set<std::uint32_t> started = folder.numbers_in("started");
  std::vector<std::uint32_t> units;
  for (const auto& [unit, measurement] : assignment.units()) units.push_back(unit);
  std::ranges::sort(units, {},
                    [&](std::uint32_t unit) { return std::pair(started.contains(unit), unit); });
  return units;
}

/// `spent` is how much of the task's time has gone.
v1::Run measure_in_time(remote::Measurement measurement, const remote::Assignment& assignment,
                        Nanoseconds spent, const Arguments& arguments, Link& link) {
  if (!assignment.has_timeout()) return measure(measurement, arguments, link);
  const Nanoseconds timeout = from_proto(assignment.timeout());
  const auto end = std::chrono::steady_clock::now() + timeout - spent;
  *measurement.mutable_patience() = to_proto(timeout - spent);
  if (spent < timeout) {
    v1::Run run = measure(measurement, arguments, link);
    if (!run.has_error() || std::chrono::steady_clock::now() < end) return run;
  }
  v1::Run late;
  *late.mutable_error() =
      to_error(Failure(Failure::kTimeout, "its task timed out after {}", format_duration(timeout)));
  return late;
}

}  // namespace

int execute_node_task(const std::string& job_folder) {
  const JobFolder folder(job_folder);
  const std::vector<std::string> own = engine::own_environment();
  const std::string task = engine::find_variable(own, "SLURM_ARRAY_TASK_ID").value_or("");
  remote::Assignment assignment;
  folder.read("tasks/" + task, assignment);
  if (assignment.copies_files()) move_to_own_copy(assignment, folder, task);
  const Arguments arguments{.environment = own_environment_with(assignment.variables())};
  // The service only chooses cores here, but it needs a store, and TMPDIR may be shared.
  const engine::TemporaryFolder state("/dev/shm");
  unsetenv("COUNTERS_SOCKET");
  const auto began = std::chrono::steady_clock::now();
  for (const std::uint32_t unit : units_in_order(assignment, folder)) {
    const std::string result = fmt::format("results/{}", unit);
    if (folder.has(result)) continue;
    if (folder.has("cancelled")) break;
    folder.write(fmt::format("started/{}", unit), "");
    Link link({.state_dir = state.path()});
    v1::Run run = measure_in_time(assignment.units().at(unit), assignment,
                                  std::chrono::steady_clock::now() - began, arguments, link);
    // When Slurm ends the task, the command may get its signal first. That is no result.
    if (run.has_error() && run.has_spec())
      std::this_thread::sleep_for(std::chrono::milliseconds(500));
    if (was_interrupted()) break;
    if (const auto node = engine::find_variable(own, "SLURMD_NODENAME"); node && run.has_host())
      run.mutable_host()->set_name(printable(*node));
    folder.write(result, run.SerializeAsString());
  }
  return 0;
}

}  // namespace counters::client
