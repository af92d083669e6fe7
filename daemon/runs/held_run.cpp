#include "daemon/runs/held_run.hpp"

#include <algorithm>
#include <utility>

#include "daemon/jobs/client_job.hpp"
#include "daemon/jobs/worker_job.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::service {

HeldRun::HeldRun(Context& context, v1::Run run, User owner, Handlers handlers)
    : context_(context), run_(std::move(run)), owner_(owner), handlers_(std::move(handlers)) {}

v1::RunSummary HeldRun::summary() const {
  v1::RunSummary summary = summarize_run(run_);
  summary.set_uid(owner_);
  return summary;
}

void HeldRun::enqueue(Demand demand) {
  lease_.enqueue({.user = owner_,
                  .demand = std::move(demand),
                  .run_id = run_.id(),
                  .on_wait = [this](const v1::Progress& progress) { watchers_.report(progress); },
                  .on_grant = [this](const Grant& grant) { start(grant); },
                  .on_failure = [this](const v1::Error& error) { stop(v1::FAILED, error); }});
}

void HeldRun::choose_executor(Connection& client, const v1::SubmitRequest& request) {
  if (!executes_commands(run_.spec())) return;
  if (!request.detach()) {
    executor_ = client.weak_from_this();
    return;
  }
  *detached_.mutable_environment() = request.environment();
  if (request.has_umask()) detached_.set_umask(request.umask());
}

void HeldRun::start_within(HeldRun& enclosing, const Grant& shared) {
  std::erase_if(enclosing.enclosed_ids_,
                [this](const std::string& id) { return handlers_.find_run(id) == nullptr; });
  enclosing.enclosed_ids_.push_back(run_.id());
  lease_.confine_to(enclosing.lease_);
  start(shared);
}

std::unique_ptr<Job> HeldRun::make_job(const v1::Lease& lease) {
  Job::Handlers handlers{[this](const v1::Progress& progress) { watchers_.report(progress); },
                         [this](v1::Response last) { take_result(std::move(last)); },
                         [this] { widen(); },
                         [this](const v1::Run& part) {
                           ended_cases_.clear_host();
                           ended_cases_.MergeFrom(part);
                         }};
  if (executor_)
    return std::make_unique<ClientJob>(context_.loop, *executor_, lease, std::move(handlers));
  worker::Job job;
  worker::Job::Measure& measure = *job.mutable_measure() = std::move(detached_);
  *measure.mutable_spec() = run_.spec();
  *measure.mutable_lease() = lease;
  return std::make_unique<WorkerJob>(context_.loop, context_.options.worker, std::move(job),
                                     std::move(handlers));
}

v1::Lease HeldRun::begin_lease(const Grant& grant) {
  v1::Progress progress;
  progress.set_state(v1::RUNNING);
  progress.set_activity(executor_ ? "executed by its client" : "starting");
  watchers_.set_progress(progress);
  return lease_.begin(grant, [this](const v1::Error& timeout) { stop(v1::FAILED, timeout); });
}

void HeldRun::add_earlier_conditions(v1::Lease& lease) const {
  if (!run_.spec().placement().automatic() || saver_.error()) return;
  try {
    for (const v1::Case& each : run_.cases()) {
      *lease.add_earlier() = context_.store.latest_automatic_conditions(each.key(), owner_);
    }
  } catch (const Failure&) {
    lease.clear_earlier();  // They are optional, so the run goes ahead.
  }
}

void HeldRun::start(const Grant& grant) {
  run_.set_state(v1::RUNNING);
  run_.set_version(COUNTERS_VERSION);
  *run_.mutable_started() = current_time();
  save();
  v1::Lease lease = begin_lease(grant);
  add_earlier_conditions(lease);
  try {
    job_ = make_job(lease);
  } catch (const std::exception& exception) {
    return stop(v1::FAILED, to_error(exception));
  }
  if (const std::optional<v1::Progress> progress = watchers_.progress())
    watchers_.report(*progress);
}

void HeldRun::widen() {
  if (ending_) return;
  if (!lease_.can_widen()) {
    return stop(v1::FAILED, to_error(Failure(Failure::kInvalid,
                                             "a run may widen only once, and only if its placement "
                                             "is automatic and its lease lists wide CPUs")));
  }
  run_.mutable_spec()->mutable_placement()->set_cores(
      static_cast<std::uint32_t>(lease_.wide_cpu_count()));
  lease_.widen([this](const Grant& grant) {
    if (!ending_) job_->grant(begin_lease(grant));
  });
}

void HeldRun::watch(Connection& client, Answer answer) {
  watchers_.add(client, answer);
  if (is_finished(run_.state()) && (!saver_.is_store_busy() || answer == Answer::kSummary))
    return answer_watchers();
  const std::optional<v1::Progress>& progress = watchers_.progress();
  if (progress && answer == Answer::kRun) client.report(*progress);
}

void HeldRun::stop(v1::State state, std::optional<v1::Error> error) {
  // The watchers of a finished run are only waiting for a busy store, and now stop waiting.
  if (is_finished(run_.state())) return answer_watchers();
  if (!ending_) ending_ = {state, std::move(error)};
  job_ ? job_->kill() : finish(*ending_);
}

void HeldRun::shut_down(std::chrono::steady_clock::time_point deadline) {
  if (!is_finished(run_.state()) &&
      (ending_ || run_.state() == v1::RUNNING || !saver_.is_resumable())) {
    finish(ending_.value_or(Ending{
        v1::INTERRUPTED,
        to_error(Failure(Failure::kStopped, "the service was stopped before the run ended"))}));
  }
  if (is_finished(run_.state())) {
    saver_.retry_until(deadline);
    return answer_watchers();
  }
  lease_.end();
  watchers_.fail_all(to_error(
      Failure(Failure::kStopped, "countersd is stopping; run {} stays queued for its next start",
              short_id(run_.id()))));
}

void HeldRun::take_measurements(v1::Run& measured) {
  if (&measured != &ended_cases_) ended_cases_.Clear();
  run_.mutable_host()->Swap(measured.mutable_host());
  run_.mutable_cases()->Swap(measured.mutable_cases());
  run_.mutable_warnings()->Swap(measured.mutable_warnings());
  if (measured.has_comparison()) run_.mutable_comparison()->Swap(measured.mutable_comparison());
}

void HeldRun::take_result(v1::Response response) {
  // A result that arrived whole is kept, even if a cancel or the timeout came close behind it.
  if (!response.has_run()) return finish(ending_.value_or(Ending{v1::FAILED, response.error()}));
  v1::Run& measured = *response.mutable_run();
  if (measured.error().code() == v1::Error::STOPPED) {
    Ending ending = ending_.value_or(Ending{v1::INTERRUPTED, measured.error()});
    if (ending.error && ending.error->code() == v1::Error::TIMEOUT) {
      ending.error->mutable_message()->append("; " + measured.error().message());
      ending.error->set_output(measured.error().output());
    }
    // Keep what was measured before the stop, such as a suite's earlier benchmarks, or the times
    // taken before a simulation.
    const auto has_metrics = [](const v1::Case& each) { return !each.metrics().empty(); };
    if (std::ranges::any_of(measured.cases(), has_metrics)) take_measurements(measured);
    return finish(ending);
  }
  take_measurements(measured);
  finish({measured.state(), measured.has_error() ? std::optional(measured.error()) : std::nullopt});
}

void HeldRun::finish(const Ending& ending) {
  for (const std::string& id : std::exchange(enclosed_ids_, {})) {
    if (HeldRun* enclosed = handlers_.find_run(id)) enclosed->stop(v1::CANCELLED);
  }
  job_.reset();
  lease_.end();
  if (!ended_cases_.cases().empty()) take_measurements(ended_cases_);
  run_.set_state(ending.state);
  if (ending.error) *run_.mutable_error() = *ending.error;
  *run_.mutable_finished() = current_time();
  context_.log_info(
      fmt::format("run {} is {}{}", run_.id(), v1::State_Name(ending.state),
                  ending.error ? ": " + v1::Error::Code_Name(ending.error->code()) : ""));
  saver_.save_with_retries([this] { answer_or_await_store(); }, handlers_.on_released);
}

// Another writer will finish, so the clients wait while the store is busy. A full disk may stay
// full, so they are answered at once; a run that was acknowledged then stays in memory, where it
// can be fetched, until there is room for it.
void HeldRun::answer_or_await_store() {
  if (!saver_.is_store_busy() || run_.state() == v1::CANCELLED) return answer_watchers();
  const std::optional<v1::Progress>& latest = watchers_.progress();
  if (latest && latest->state() == run_.state()) return;
  v1::Progress progress;
  progress.set_state(run_.state());
  progress.set_activity("waiting to store the run, as another program is writing to the store");
  watchers_.report(progress);
}

}  // namespace counters::service
