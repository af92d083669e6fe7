#include "daemon/runs/runs.hpp"

#include <malloc.h>

#include "daemon/runs/admission.hpp"
#include "proto/errors.hpp"
#include "proto/runs.hpp"

namespace counters::service {
namespace {

constexpr std::chrono::milliseconds kStorePoll{500};
constexpr std::chrono::seconds kTimeToCancel{8};

void answer_with_summary(Connection& client, const v1::RunSummary& summary) {
  v1::Response response;
  *response.mutable_summary() = summary;
  client.finish(response);
}

}  // namespace

HeldRun* Runs::held(const std::string& id) {
  const auto found = held_.find(id);
  return found == held_.end() ? nullptr : &found->second;
}

HeldRun& Runs::hold(v1::Run&& run, User owner) {
  const std::string id = run.id();
  poll_soon();
  held_.erase(id);
  HeldRun::Handlers handlers{.find_run = [this](const std::string& other) { return held(other); },
                             .on_released = [this, id] { release(id); }};
  return held_.try_emplace(id, context_, std::move(run), owner, std::move(handlers)).first->second;
}

void Runs::release(const std::string& id) {
  held_.erase(id);
  malloc_trim(0);  // Returns a large result's many small blocks to the kernel.
}

void Runs::recover() {
  // A read-only store still serves requests. Its orphans stay until it can be written.
  if (!context_.store.exists() || context_.store.find_write_error()) return;
  for (const Store::Row& row : context_.store.held_elsewhere()) {
    try {
      if (context_.store.is_orphan(row)) recover(row);
    } catch (const Failure& failure) {
      context_.log_error(fmt::format("run {}: {}", row.summary.id(), failure.what()));
    }
  }
}

void Runs::recover(const Store::Row& row) {
  const bool resumes = row.resumable && row.summary.state() == v1::QUEUED && !row.cancelling;
  if (resumes && context_.options.embedded) return;
  v1::Run run = context_.store.parse(row);
  // Parse before adopting, so that this process never holds a run that it cannot read.
  if (run.state() != row.summary.state() || !context_.store.adopt(row)) return;
  const User owner = row.summary.uid();
  if (row.cancelling) return hold(std::move(run), owner).stop(v1::CANCELLED);
  try {
    if (!resumes) throw Failure(Failure::kStopped, "the process that held the run ended first");
    Demand demand = admit_run(context_, owner, run);
    HeldRun& resumed = hold(std::move(run), owner);
    resumed.save();
    resumed.enqueue(std::move(demand));
    context_.log_info(fmt::format("run {} is queued again", row.summary.id()));
  } catch (const Failure& failure) {
    hold(context_.store.parse(row), owner)
        .stop(resumes ? v1::FAILED : v1::INTERRUPTED, to_error(failure));
  }
}

void Runs::shut_down() {
  // An embedded service stops when its user has stopped waiting, so it does not wait for the store.
  const auto deadline =
      std::chrono::steady_clock::now() + std::chrono::seconds(context_.options.embedded ? 0 : 60);
  for (auto& [id, run] : held_) run.shut_down(deadline);
  held_.clear();
  followers_.clear();
  poll_.cancel();
}

void Runs::submit(Connection& client, const v1::SubmitRequest& request) {
  v1::Run run = make_run(context_, client.user(), request);
  Demand demand = admit_run(context_, client.user(), run);
  HeldRun* const enclosing = request.detach() ? nullptr : held(request.enclosing_run());
  std::optional<Grant> shared;
  if (enclosing != nullptr && enclosing->owner() == client.user() && enclosing->grant()) {
    shared = share_grant(*enclosing->grant(), demand);
  }
  const std::string id = run.id();
  HeldRun& submitted = hold(std::move(run), client.user());
  const std::optional<v1::Error> store_error = submitted.save();
  if (store_error && request.detach()) {
    held_.erase(id);
    throw to_failure(*store_error);
  }
  submitted.choose_executor(client, request);
  if (!shared) submitted.enqueue(std::move(demand));
  context_.log_info(fmt::format("run {} of uid {} is queued", id, client.user()));
  v1::Response response;
  *response.mutable_accepted() = submitted.summary();
  if (request.detach()) return client.finish(response);
  // `accepted` promises that the run is on disk. Without a store, it is measured all the same.
  if (!store_error) client.send(response);
  submitted.watch(client, Answer::kRun);
  client.on_abandon([this, id, &client] { abandon(id, client); });
  if (shared) submitted.start_within(*enclosing, *shared);
}

void Runs::abandon(const std::string& id, const Connection& client) {
  HeldRun* const run = held(id);
  if (run == nullptr) return;
  if (!client.is_closing() || !executes_commands(run->run().spec()) || !run->grant()) {
    return run->stop(v1::CANCELLED);
  }
  run->stop(v1::INTERRUPTED, to_error(Failure(Failure::kStopped,
                                              "the client that executed the run lost its lease")));
}

Store::Row Runs::find(const Connection& client, const std::string& name) {
  Store::Row row = context_.store.find(name, client.user());
  if (const HeldRun* run = held(row.summary.id())) row.summary = run->summary();
  if (is_finished(row.summary.state()) || !context_.store.is_orphan(row)) return row;
  recover();
  return context_.store.find(row.summary.id(), client.user());
}

void Runs::get(Connection& client, const std::string& name) {
  const Store::Row row = find(client, name);
  if (const HeldRun* run = held(row.summary.id())) return run->answer(client);
  client.finish(wrap_run(context_.store.read(row)));
}

void Runs::wait(Connection& client, const std::string& name) {
  follow(client, find(client, name), Answer::kRun);
}

void Runs::cancel(Connection& client, const std::string& name) {
  const Store::Row row = find(client, name);
  if (HeldRun* run = held(row.summary.id())) {
    run->stop(v1::CANCELLED);
  } else if (!is_finished(row.summary.state())) {
    context_.store.request_cancel(row);
  }
  follow(client, find(client, row.summary.id()), Answer::kSummary);
}

void Runs::follow(Connection& client, const Store::Row& row, Answer answer, int polls) {
  if (HeldRun* run = held(row.summary.id())) return run->watch(client, answer);
  if (is_finished(row.summary.state())) {
    if (answer == Answer::kSummary) return answer_with_summary(client, row.summary);
    return client.finish(wrap_run(context_.store.read(row)));
  }
  if (context_.store.is_orphan(row)) {
    if (const auto error = context_.store.find_write_error()) throw to_failure(*error);
    throw Failure(Failure::kStopped,
                  "run {} is queued for countersd, which is not running; start it",
                  short_id(row.summary.id()));
  }
  if (answer == Answer::kSummary && polls * kStorePoll > kTimeToCancel) {
    throw Failure(Failure::kTimeout,
                  "the process that holds run {} does not respond; if it is suspended, it cancels "
                  "the run when it resumes",
                  short_id(row.summary.id()));
  }
  if (answer == Answer::kRun) {
    v1::Progress progress;
    progress.set_state(row.summary.state());
    progress.set_activity("in another process");
    client.report(progress);
  }
  followers_.push_back({client.weak_from_this(), row.summary.id(), answer, polls});
  poll_soon();
}

void Runs::remove(Connection& client, const std::string& name) {
  const Store::Row row = find(client, name);
  if (!is_finished(row.summary.state())) {
    throw Failure(Failure::kInvalid, "run {} is {}; cancel it first", short_id(row.summary.id()),
                  v1::State_Name(row.summary.state()));
  }
  context_.store.remove(row);
  held_.erase(row.summary.id());
  context_.log_info(fmt::format("run {} is deleted by uid {}", row.summary.id(), client.user()));
  answer_with_summary(client, row.summary);
}

void Runs::list(Connection& client, const v1::ListRequest& request) {
  recover();
  v1::Response response;
  *response.mutable_runs() = context_.store.list(request, client.user());
  for (v1::RunSummary& listed : *response.mutable_runs()->mutable_runs()) {
    if (const HeldRun* run = held(listed.id())) listed = run->summary();  // The disk may be behind.
  }
  response.mutable_runs()->set_store(printable(context_.options.state_dir.string()));
  client.finish(response);
}

// Processes that share a store learn of each other's cancels and results only through it. Polling
// stops while no run is held here and no client waits for another process's run.
void Runs::poll_soon() {
  if (!poll_.is_pending()) poll_.start(kStorePoll, [this] { poll(); });
}

void Runs::poll() {
  for (const Follower& follower : std::exchange(followers_, {})) {
    if_connected(follower.client, [&](Connection& client) {
      try {
        follow(client, find(client, follower.id), follower.answer, follower.polls + 1);
      } catch (const Failure& failure) {
        client.fail(to_error(failure));
      }
    });
  }
  if (held_.empty()) return;
  poll_soon();
  if (context_.store.find_write_error()) return;
  for (const std::string& id : context_.store.cancel_requests()) {
    if (HeldRun* run = held(id)) run->stop(v1::CANCELLED);
  }
}

}  // namespace counters::service
