#include "client/slurm/slurm.hpp"

#include <fmt/ranges.h>
#include <unistd.h>

#include <boost/algorithm/string/trim.hpp>
#include <set>
#include <sstream>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "engine/process/tool.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

std::string ask_slurm(const std::vector<std::string>& words,
                      std::vector<std::string> environment = engine::own_environment()) {
  // These would make sbatch wait, or hide tasks from squeue and scancel.
  std::erase_if(environment, [](const std::string& each) {
    return each.starts_with("SBATCH_WAIT=") || each.starts_with("SQUEUE_") ||
           each.starts_with("SINFO_") || each.starts_with("SCANCEL_");
  });
  // The tools' locale is not for the tasks.
  std::vector<std::string> call = words;
  const std::optional<std::string> locale = engine::find_variable(environment, "LC_ALL");
  if (words.front() == "sbatch")
    call.insert(call.begin(), {"env", locale ? "LC_ALL=" + *locale : "--unset=LC_ALL"});
  const auto answer = engine::ask_tool(call, environment, engine::Session::kShielded);
  if (!answer)
    throw Failure(Failure::kWorkload,
                  "{} is not in PATH; use --on slurm on a login node of the cluster",
                  words.front());
  if (answer->succeeded) return answer->output;
  throw Failure(Failure::kWorkload, "{} failed\n{}", words.front(),
                shortened(boost::trim_copy(answer->errors), 2000));
}

std::string job_name_of(const std::string& run_id) { return "counters-" + short_id(run_id); }

}  // namespace

experiments::ClusterSize ask_cluster_size(const std::string& partition) {
  const char* preset = getenv("SBATCH_PARTITION");
  const std::string wanted = partition.empty() && preset != nullptr ? preset : partition;
  std::vector<std::string> words{"sinfo", "--noheader", "--Node", "--format=%N %P"};
  if (!wanted.empty()) words.push_back("--partition=" + wanted);
  std::set<std::string> nodes;
  std::istringstream lines(ask_slurm(words));
  for (std::string node, own; lines >> node >> own;) {
    if (!wanted.empty() || own.ends_with('*')) nodes.insert(node);
  }
  if (nodes.empty()) {
    throw Failure(Failure::kInvalid,
                  "the cluster has no {}; sinfo lists them, for --on slurm:PARTITION",
                  wanted.empty() ? "default partition" : "partition " + wanted);
  }
  std::istringstream setting(
      engine::find_field(ask_slurm({"scontrol", "show", "config"}), "MaxArraySize").value_or(""));
  std::string equals;
  std::size_t most_tasks = 0;
  setting >> equals >> most_tasks;
  if (most_tasks == 0)
    throw Failure(Failure::kWorkload,
                  "the cluster allows no job arrays; its MaxArraySize has to be raised");
  return {nodes.size(), most_tasks};
}

void submit_tasks(const remote::Job& job, const std::vector<int>& tasks,
                  const engine::Path& folder) {
  std::vector<std::string> words{"sbatch", "--exclusive"};
  // An exclusive job has all CPUs, but not all memory.
  if (std::ranges::none_of(job.options(),
                           [](const std::string& each) { return each.starts_with("--mem"); }))
    words.emplace_back("--mem=0");
  words.insert(words.end(), job.options().begin(), job.options().end());
  // The last of each option counts. Slurm's own requeueing has no bound, so retrying is left to us.
  words.insert(words.end(), {"--nodes=1", "--ntasks=1", "--no-requeue",
                             "--job-name=" + job_name_of(job.run().id()),
                             "--array=" + format_cpu_list(tasks), "--chdir=" + folder.string(),
                             "--output=logs/%a", "--error=logs/%a", folder / "task.sh", folder});
  ask_slurm(words, {job.environment().begin(), job.environment().end()});
}

QueueState ask_queue(const std::string& run_id) {
  std::istringstream lines(
      ask_slurm({"squeue", "--noheader", "--array", "--all", "--states=all", "--format=%T %r",
                 fmt::format("--user={}", getuid()), "--name=" + job_name_of(run_id)}));
  const std::set<std::string> ended{"BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE", "FAILED",
                                    "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
  QueueState queue;
  for (std::string state, reason; lines >> state && std::getline(lines >> std::ws, reason);) {
    queue.has_cancelled = queue.has_cancelled || state == "CANCELLED";
    if (ended.contains(state)) continue;
    ++(state == "PENDING" ? queue.pending : state == "COMPLETING" ? queue.ending : queue.running);
    if (state == "PENDING" && reason != "None") queue.reason = printable(reason);
  }
  return queue;
}

void cancel_tasks(const std::string& run_id) {
  ask_slurm({"scancel", "--name=" + job_name_of(run_id), fmt::format("--user={}", getuid())});
}

}  // namespace counters::client
