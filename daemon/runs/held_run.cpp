#include "daemon/runs/held_run.hpp"

#include <thread>
#include "daemon/jobs/client_job.hpp"
#include "daemon/jobs/worker_job.hpp"
#include "daemon/runs/leases.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

constexpr std::chrono::milliseconds kStoreRetry{200};

}  // namespace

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
  is_store_busy_ = false;
  try {
    context_.store.save({&run_, 1}, owner_, is_resumable());
    was_saved_ = true;
    store_error_.reset();
  } catch (const Failure& failure) {
    if (!store_error_) context_.log_error(fmt::format("run {}: {}", run_.id(), failure.what()));
    store_error_ = to_error(failure);
    is_store_busy_ = dynamic_cast<const StoreBusy*>(&failure) != nullptr;
  }
  return store_error_;
}

void HeldRun::enqueue(Demand demand) {
  wide_cpus_ = context_.cores.wide_cpus();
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
  if (enclosing.grant_) wide_cpus_ = enclosing.grant_->cpus;
  start(shared);
}

std::unique_ptr<Job> HeldRun::make_job(const v1::Lease& lease) {
  Job::Handlers handlers{[this](const v1::Progress& progress) { report(progress); },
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
  grant_ = grant;
  context_.log_info(fmt::format("run {} starts on CPU {}", run_.id(), format_cpu_list(grant.cpus)));
  lease_began_ = std::chrono::steady_clock::now();
  timer_.start(time_left_, [this] {
    const bool has_own = run_.spec().has_timeout();
    stop(v1::FAILED,
         to_error(Failure(Failure::kTimeout, "the run timed out after {}, {}",
                          format_duration(has_own ? from_proto(run_.spec().timeout())
                                                  : context_.options.limits.run_duration),
                          has_own ? "its --timeout" : "the service's limit")));
  });
  v1::Progress progress;
  progress.set_state(v1::RUNNING);
  progress.set_activity(executor_ ? "executed by its client" : "starting");
  progress_ = progress;
  v1::Lease lease = to_lease(grant, time_left_);
  lease.set_run_id(run_.id());
  lease.mutable_wide_cpus()->Add(wide_cpus_.begin(), wide_cpus_.end());
  return lease;
}

void HeldRun::add_earlier_conditions(v1::Lease& lease) const {
  if (!run_.spec().placement().automatic() || store_error_) return;
  try {
    for (const v1::Case& each : run_.cases()) {
      *lease.add_earlier() = context_.store.latest_automatic_conditions(each.key(), owner_);
    }
  } catch (const Failure&) {
    lease.clear_earlier();  // The run can do without.
  }
}

void HeldRun::start(const Grant& grant) {
  run_.set_state(v1::RUNNING);
  run_.set_version(COUNTERS_VERSION);
  *run_.mutable_started() = current_time();
  save();
  time_left_ = run_.spec().has_timeout() ? from_proto(run_.spec().timeout())
                                         : context_.options.limits.run_duration;
  v1::Lease lease = begin_lease(grant);
  add_earlier_conditions(lease);
  try {
    job_ = make_job(lease);
  } catch (const std::exception& exception) {
    return stop(v1::FAILED, to_error(exception));
  }
  if (progress_) report(v1::Progress(*progress_));
}

void HeldRun::widen() {
  if (ending_) return;
  if (!run_.spec().placement().automatic() || wide_cpus_.size() < 2 || !grant_) {
    return stop(v1::FAILED, to_error(Failure(Failure::kInvalid,
                                             "only a run with automatic placement and wide CPUs "
                                             "may ask for those, and only once")));
  }
  timer_.cancel();
  time_left_ -= std::min<Nanoseconds>(time_left_, std::chrono::steady_clock::now() - lease_began_);
  run_.mutable_spec()->mutable_placement()->set_cores(
      static_cast<std::uint32_t>(wide_cpus_.size()));
  const std::vector<int> cpus = std::exchange(wide_cpus_, {});
  const auto go_on = [this](const Grant& grant) {
    if (!ending_) job_->grant(begin_lease(grant));
  };
  // An enclosed run has no claim of its own, and those CPUs are the enclosing run's.
  if (!claim_) return go_on({.cpus = cpus, .siblings = grant_->siblings});
  grant_.reset();
  claim_->trade(cpus, go_on);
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
  if (is_finished(run_.state()) && (!is_store_busy_ || answer == Answer::kSummary))
    return answer_watchers();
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
  if (is_finished(run_.state())) return answer_watchers();  // They wait for the store no longer.
  if (!ending_) ending_ = {state, std::move(error)};
  job_ ? job_->kill() : finish(*ending_);
}

void HeldRun::shut_down(std::chrono::steady_clock::time_point deadline) {
  if (!is_finished(run_.state()) && (ending_ || run_.state() == v1::RUNNING || !is_resumable())) {
    finish(ending_.value_or(Ending{
        v1::INTERRUPTED,
        to_error(Failure(Failure::kStopped, "the service was stopped before the run ended"))}));
  }
  if (is_finished(run_.state())) {
    while (store_error_ && save() && is_store_busy_ &&
           std::chrono::steady_clock::now() < deadline) {
      std::this_thread::sleep_for(kStoreRetry);
    }
    if (store_error_) context_.log_error(fmt::format("the result of run {} is lost", run_.id()));
    return answer_watchers();
  }
  claim_.reset();
  const Failure stopped(Failure::kStopped,
                        "countersd is stopping; run {} stays queued for its next start",
                        short_id(run_.id()));
  for (const Watcher& watcher : std::exchange(watchers_, {})) {
    if_connected(watcher.client, [&](Connection& client) { client.fail(to_error(stopped)); });
  }
}

void HeldRun::take_figures(v1::Run& measured) {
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
  if (!ended_cases_.cases().empty()) take_figures(ended_cases_);
  run_.set_state(ending.state);
  if (ending.error) *run_.mutable_error() = *ending.error;
  *run_.mutable_finished() = current_time();
  context_.log_info(
      fmt::format("run {} is {}{}", run_.id(), v1::State_Name(ending.state),
                  ending.error ? ": " + v1::Error::Code_Name(ending.error->code()) : ""));
  release_once_saved();
}

// Another writer will end, so the run's clients wait for that. A full disk may stay full, so they
// are told at once, while a run that was acknowledged waits here for room and can be fetched
// meanwhile.
void HeldRun::release_once_saved() {
  if (save() && (was_saved_ || is_store_busy_)) {
    timer_.start(is_store_busy_ ? kStoreRetry : std::chrono::seconds(1),
                 [this] { release_once_saved(); });
  } else {
    timer_.start({}, on_released_);
  }
  if (!is_store_busy_ || run_.state() == v1::CANCELLED) return answer_watchers();
  v1::Progress progress;
  progress.set_state(run_.state());
  progress.set_activity("waiting to store the run, as another program is writing to the store");
  if (!progress_ || progress_->state() != progress.state()) report(progress);
}

}  // namespace counters::service
