#include "daemon/requests/inspections.hpp"

#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::service {

void Inspections::request(Connection& client, worker::Job job) {
  if (job.ByteSizeLong() > kLongestLabel) {
    throw Failure(Failure::kInvalid, "the pattern is longer than any event's name");
  }
  UserQueue& queue = queues_[client.user()];
  std::erase_if(queue.waiting, [](const auto& waiting) { return waiting.first.expired(); });
  queue.waiting.emplace_back(client.weak_from_this(), std::move(job));
  if (!queue.running) start_next(client.user());
}

worker::Job Inspections::place(worker::Job job, UserQueue& queue) const {
  queue.core.reset();
  queue.core = context_.cores.borrow();
  if (queue.core) job.set_free_cpu(queue.core->cpu);
  for (const CorePool::QueueEntry& entry : context_.cores.queue()) {
    if (entry.grant == nullptr) continue;
    job.mutable_leased_cpus()->Add(entry.grant->cpus.begin(), entry.grant->cpus.end());
  }
  return job;
}

void Inspections::start_next(User user) {
  UserQueue& queue = queues_.at(user);
  queue.running.reset();
  for (; !queue.running && !queue.waiting.empty(); queue.waiting.pop_front()) {
    const std::weak_ptr<Connection> asker = queue.waiting.front().first;
    const auto on_end = [this, user, asker](const v1::Response& response) {
      if_connected(asker, [&](Connection& client) { client.finish(response); });
      start_next(user);
    };
    if_connected(asker, [&](Connection& client) {
      try {
        queue.running.emplace(context_.loop, context_.options.worker,
                              place(queue.waiting.front().second, queue),
                              WorkerJob::Handlers{[](const v1::Progress&) {}, on_end});
        client.on_abandon([&queue] { queue.running->kill(); });
      } catch (const std::exception& exception) {
        client.fail(to_error(exception));
      }
    });
  }
  if (!queue.running) queues_.erase(user);
}

}  // namespace counters::service
