// A run that this service holds, from the queue until its end is on disk.
#pragma once

#include <optional>
#include <vector>

#include "counters/worker/worker.pb.h"
#include "daemon/context.hpp"
#include "daemon/jobs/job.hpp"
#include "daemon/transport/connection.hpp"

namespace counters::service {

class HeldRun {
 public:
  enum class Answer { kRun, kSummary };

  /// `on_released` runs from the loop when the run needs holding no longer.
  HeldRun(Context& context, v1::Run run, User owner, Callback on_released);

  const v1::Run& run() const { return run_; }
  User owner() const { return owner_; }
  v1::RunSummary summary() const;

  /// Returns why the run is not on disk.
  std::optional<v1::Error> save();
  /// For commands: an attached client executes them; a worker does, in a detached one's
  /// environment.
  void take_executor(Connection& client, const v1::SubmitRequest& request);
  void enqueue(Demand demand);
  /// In place of the queue: starts on cores that `enclosing` holds, and ends with it at the latest.
  void start_within(HeldRun& enclosing, const Grant& shared);
  /// Empty unless it is running.
  const std::optional<Grant>& grant() const { return grant_; }
  /// Gives the client progress and, at the run's end, its last answer.
  void watch(Connection& client, Answer answer);
  /// Sends the run as it stands.
  void answer(Connection& client) const;
  /// Ends the run in `state` once its worker is gone. The first cause stands.
  void stop(v1::State state, std::optional<v1::Error> error = {});
  /// For a service that is ending: interrupts a running run at once, and leaves a queued one to the
  /// next daemon. It waits until `deadline` for other writers of the store.
  void shut_down(std::chrono::steady_clock::time_point deadline);

 private:
  struct Watcher {
    std::weak_ptr<Connection> client;
    Answer answer;
  };
  struct Ending {
    v1::State state;
    std::optional<v1::Error> error;
  };

  bool is_resumable() const { return !context_.options.embedded && run_.spec().has_sum(); }
  void start(const Grant& grant);
  /// Takes the cores, and lets the time run.
  v1::Lease begin_lease(const Grant& grant);
  void add_earlier_conditions(v1::Lease& lease) const;
  std::unique_ptr<Job> make_job(const v1::Lease& lease);
  void widen();
  void report(const v1::Progress& progress);
  void answer_watchers();
  void take_figures(v1::Run& measured);
  void take_result(v1::Response response);
  void finish(const Ending& ending);
  void release_once_saved();

  Context& context_;
  v1::Run run_;
  User owner_;
  Callback on_released_;
  std::vector<Watcher> watchers_;
  std::optional<v1::Progress> progress_;
  std::optional<Ending> ending_;
  std::optional<v1::Error> store_error_;
  bool was_saved_ = false;
  bool is_store_busy_ = false;  ///< The last save failed only for another writer.
  v1::Run ended_cases_;         ///< Until the whole result comes.
  std::vector<int> wide_cpus_;  ///< What it may still ask for.
  Nanoseconds time_left_{};     ///< When the present lease began.
  std::chrono::steady_clock::time_point lease_began_;
  std::optional<std::weak_ptr<Connection>> executor_;
  worker::Job::Measure detached_;  ///< What a worker needs that is never stored.
  std::optional<Grant> grant_;
  std::vector<std::weak_ptr<HeldRun*>> enclosed_;
  std::shared_ptr<HeldRun*> self_ = std::make_shared<HeldRun*>(this);
  std::optional<CorePool::Claim> claim_;
  std::unique_ptr<Job> job_;  ///< After the claim, so that it ends before its cores are free.
  Timer timer_;
};

}  // namespace counters::service
