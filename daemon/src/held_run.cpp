#include "held_run.hpp"

#include "client_job.hpp"
#include "leases.hpp"
#include "proto/failure.hpp"
#include "proto/runs.hpp"
#include "worker_job.hpp"

namespace counters::service {

HeldRun::HeldRun(Context& context, v1::Run run, User owner, Callback on_released)
    : context_(context),
      run_(std::move(run)),
      owner_(owner),
      on_released_(std::move(on_released)),
      timer_(context.loop) {}

v1::RunSummary HeldRun::summary() const {
  v1::RunSummary summary = summarize_run(run_);
  summary.set_uid(owner_);
  return summary;
}

std::optional<v1::Error> HeldRun::save() {
  try {
    context_.store.save({&run_, 1}, owner_, is_resumable());
    was_saved_ = true;
    store_error_.reset();
  } catch (const Failure& failure) {
    if (!store_error_) context_.log_error(fmt::format("run {}: {}", run_.id(), failure.what()));
    store_error_ = to_error(failure);
  }
  return store_error_;
}

void HeldRun::enqueue(Demand demand) {
  claim_.emplace(context_.cores,
                 CorePool::Request{owner_, std::move(demand), run_.id(),
                                   [this](const v1::Progress& progress) { report(progress); },
                                   [this](const Grant& grant) { start(grant); },
                                   [this](const v1::Error& error) { stop(v1::FAILED, error); }});
}

void HeldRun::take_executor(Connection& client, const v1::SubmitRequest& request) {
  if (!executes_commands(run_.spec())) return;
  if (!request.detach()) {
    executor_ = client.weak_from_this();
    return;
  }
  *detached_.mutable_environment() = request.environment();
  if (request.has_umask()) detached_.set_umask(request.umask());
}

void HeldRun::start_within(HeldRun& enclosing, const Grant& shared) {
  std::erase_if(enclosing.enclosed_, [](const auto& run) { return run.expired(); });
  enclosing.enclosed_.push_back(self_);
  start(shared);
}

std::unique_ptr<Job> HeldRun::make_job(const Grant& grant, Nanoseconds timeout) {
  Job::Handlers handlers{[this](const v1::Progress& progress) { report(progress); },
                         [this](v1::Response last) { take_result(std::move(last)); }};
  if (executor_) {
    v1::Lease lease = to_lease(grant, timeout);
    lease.set_run_id(run_.id());
    return std::make_unique<ClientJob>(context_.loop, *executor_, lease, std::move(handlers));
  }
  worker::Job job;
  worker::Job::Measure& measure = *job.mutable_measure() = std::move(detached_);
  *measure.mutable_spec() = run_.spec();
  measure.set_run_id(run_.id());
  measure.mutable_cpus()->Add(grant.cpus.begin(), grant.cpus.end());
  measure.mutable_siblings()->Add(grant.siblings.begin(), grant.siblings.end());
  return std::make_unique<WorkerJob>(context_.loop, context_.options.worker, std::move(job),
                                     std::move(handlers));
}

void HeldRun::start(const Grant& grant) {
  grant_ = grant;
  run_.set_state(v1::RUNNING);
  run_.set_version(COUNTERS_VERSION);
  *run_.mutable_started() = current_time();
  save();
  context_.log_info(fmt::format("run {} starts on CPU {}", run_.id(), format_cpu_list(grant.cpus)));
  const bool has_own = run_.spec().has_timeout();
  const Nanoseconds timeout =
      has_own ? from_proto(run_.spec().timeout()) : context_.options.limits.run_duration;
  try {
    job_ = make_job(grant, timeout);
  } catch (const std::exception& exception) {
    return stop(v1::FAILED, to_error(exception));
  }
  timer_.start(timeout, [this, timeout, has_own] {
    stop(v1::FAILED, to_error(Failure(v1::Error::TIMEOUT, "the run timed out after {}, {}",
                                      format_duration(timeout),
                                      has_own ? "its --timeout" : "the service's limit")));
  });
  v1::Progress progress;
  progress.set_state(v1::RUNNING);
  progress.set_activity(executor_ ? "executed by its client" : "starting");
  report(progress);
}

void HeldRun::report(const v1::Progress& progress) {
  progress_ = progress;
  for (const Watcher& watcher : watchers_) {
    if (watcher.answer != Answer::kRun) continue;
    if_connected(watcher.client, [&](Connection& client) { client.report(progress); });
  }
}

void HeldRun::watch(Connection& client, Answer answer) {
  std::erase_if(watchers_, [](const Watcher& watcher) { return watcher.client.expired(); });
  watchers_.push_back({client.weak_from_this(), answer});
  if (is_finished(run_.state())) return answer_watchers();
  if (progress_ && answer == Answer::kRun) client.report(*progress_);
}

void HeldRun::answer(Connection& client) const {
  v1::Response beside;
  if (store_error_) *beside.mutable_store_error() = *store_error_;
  client.finish(wrap_run(run_.SerializeAsString()) + beside.SerializeAsString());
}

void HeldRun::answer_watchers() {
  v1::Response brief;
  *brief.mutable_summary() = summary();
  if (store_error_) *brief.mutable_store_error() = *store_error_;
  for (const Watcher& watcher : std::exchange(watchers_, {})) {
    if_connected(watcher.client, [&](Connection& client) {
      watcher.answer == Answer::kRun ? answer(client) : client.finish(brief);
    });
  }
}

void HeldRun::stop(v1::State state, std::optional<v1::Error> error) {
  if (is_finished(run_.state())) return;
  if (!ending_) ending_ = {state, std::move(error)};
  job_ ? job_->kill() : finish(*ending_);
}

void HeldRun::shut_down() {
  if (is_finished(run_.state())) {
    if (store_error_ && save())
      context_.log_error(fmt::format("the result of run {} is lost", run_.id()));
    return;
  }
  if (ending_) return finish(*ending_);
  if (run_.state() == v1::RUNNING || !is_resumable()) {
    return finish(
        {v1::INTERRUPTED,
         to_error(Failure(v1::Error::STOPPED, "the service was stopped before the run ended"))});
  }
  claim_.reset();
  const Failure stopped(v1::Error::STOPPED,
                        "countersd is stopping; run {} stays queued for its next start",
                        short_id(run_.id()));
  for (const Watcher& watcher : std::exchange(watchers_, {})) {
    if_connected(watcher.client, [&](Connection& client) { client.fail(to_error(stopped)); });
  }
}

void HeldRun::take_figures(v1::Run& measured) {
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
    // Such as a suite's earlier benchmarks, or the times before a simulation.
    const auto has_figures = [](const v1::Case& each) { return !each.metrics().empty(); };
    if (std::ranges::any_of(measured.cases(), has_figures)) take_figures(measured);
    return finish(ending);
  }
  take_figures(measured);
  finish({measured.state(), measured.has_error() ? std::optional(measured.error()) : std::nullopt});
}

void HeldRun::finish(const Ending& ending) {
  for (const auto& enclosed : std::exchange(enclosed_, {})) {
    if (const std::shared_ptr<HeldRun*> run = enclosed.lock()) (*run)->stop(v1::CANCELLED);
  }
  job_.reset();
  claim_.reset();
  grant_.reset();
  run_.set_state(ending.state);
  if (ending.error) *run_.mutable_error() = *ending.error;
  *run_.mutable_finished() = current_time();
  context_.log_info(
      fmt::format("run {} is {}{}", run_.id(), v1::State_Name(ending.state),
                  ending.error ? ": " + v1::Error::Code_Name(ending.error->code()) : ""));
  release_once_saved();
  answer_watchers();
}

// A run that was acknowledged waits here until the disk has room, and can be fetched meanwhile.
void HeldRun::release_once_saved() {
  if (save() && was_saved_) {
    timer_.start(std::chrono::seconds(1), [this] { release_once_saved(); });
  } else {
    timer_.start({}, on_released_);
  }
}

}  // namespace counters::service
