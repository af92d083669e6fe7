// Sees a job through: submits the tasks that lack results, until all have them or enough has been
// tried. All that it knows is in the job's folder, so another client can take over at any moment.
#pragma once

#include <chrono>

#include "client/slurm/job_folder.hpp"
#include "client/slurm/slurm.hpp"

namespace counters::client {

class Follower {
 public:
  /// The caller has the folder's lock. Throws Failure if the job cannot be read.
  explicit Follower(JobFolder folder);

  /// Throws Failure if Slurm refuses.
  void submit_missing();
  /// Shows the progress meanwhile. Returns false after Ctrl-C.
  bool await_end();
  /// With the results that there are.
  v1::Run gather() const;

 private:
  std::vector<int> missing_tasks() const;
  /// Returns false if nothing more will come.
  bool check_queue(std::chrono::steady_clock::time_point now);
  v1::Progress progress() const;
  v1::Run read_unit(std::uint32_t unit, int task) const;

  JobFolder folder_;
  remote::Job job_;
  std::set<std::uint32_t> finished_;  ///< Units.
  QueueState queue_;
  std::string trouble_;  ///< The latest with Slurm.
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now(),
                                        next_check_ = began_, last_active_ = began_;
};

}  // namespace counters::client
