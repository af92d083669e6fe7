// A run that this service is responsible for, from the queue until its result is on disk. This
// class moves the run from state to state. RunLease has its cores and its timeout, RunSaver stores
// it, RunWatchers answers its clients, and a Job executes it.
#pragma once

#include <optional>
#include <vector>

#include "counters/worker/worker.pb.h"
#include "daemon/jobs/job.hpp"
#include "daemon/runs/run_lease.hpp"
#include "daemon/runs/run_saver.hpp"
#include "daemon/runs/run_watchers.hpp"

namespace counters::service {

class HeldRun {
 public:
  struct Handlers {
    /// Another run of this service by its id, or null if that run is no longer held.
    std::function<HeldRun*(const std::string&)> find_run;
    /// Called from the loop once the run has ended and needs no more saving. May destroy the run.
    Callback on_released;
  };

  HeldRun(Context& context, v1::Run run, User owner, Handlers handlers);

  const v1::Run& run() const { return run_; }
  User owner() const { return owner_; }
  v1::RunSummary summary() const;
  /// The cores that the run has; empty unless it is running on them.
  const std::optional<Grant>& grant() const { return lease_.grant(); }

  /// Returns the error if the run could not be stored.
  std::optional<v1::Error> save() { return saver_.save(); }
  /// Decides who executes the run's commands, if it has any: the client, or for a detached run a
  /// worker with the client's environment.
  void choose_executor(Connection& client, const v1::SubmitRequest& request);
  void enqueue(Demand demand);
  /// Instead of enqueue(): starts on cores that `enclosing` holds. The run is cancelled if
  /// `enclosing` ends first.
  void start_within(HeldRun& enclosing, const Grant& shared);
  /// Sends the client progress and, when the run ends, its last answer.
  void watch(Connection& client, Answer answer);
  /// Sends the run as it is now.
  void answer(Connection& client) const { answer_with_run(client, run_, saver_.error()); }
  /// Ends the run in `state` once its job has stopped. The first call decides the state.
  void stop(v1::State state, std::optional<v1::Error> error = {});
  /// For a service that is stopping: interrupts the run at once, unless it is queued and the next
  /// daemon can resume it. Waits until `deadline` for other writers of the store.
  void shut_down(std::chrono::steady_clock::time_point deadline);

 private:
  struct Ending {
    v1::State state;
    std::optional<v1::Error> error;
  };

  void start(const Grant& grant);
  v1::Lease begin_lease(const Grant& grant);
  void add_earlier_conditions(v1::Lease& lease) const;
  std::unique_ptr<Job> make_job(const v1::Lease& lease);
  void widen();
  void take_measurements(v1::Run& measured);
  void take_result(v1::Response response);
  void finish(const Ending& ending);
  void answer_or_await_store();
  void answer_watchers() { watchers_.answer_all(run_, summary(), saver_.error()); }

  Context& context_;
  v1::Run run_;
  User owner_;
  Handlers handlers_;
  std::optional<Ending> ending_;  ///< What the first stop() asked for.
  v1::Run ended_cases_;           ///< Kept in case the whole result never arrives.
  std::optional<std::weak_ptr<Connection>> executor_;  ///< Empty if a worker executes the run.
  worker::Job::Measure detached_;  ///< A detached command's environment and umask; never stored.
  std::vector<std::string> enclosed_ids_;
  RunWatchers watchers_;
  RunSaver saver_{context_, run_, owner_};
  RunLease lease_{context_, run_};
  std::unique_ptr<Job>
      job_;  ///< After the lease, so that it is destroyed before its cores are free.
};

}  // namespace counters::service
