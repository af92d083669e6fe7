#include "daemon/requests/inspections.hpp"

#include "proto/errors.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::service {

void Inspections::request(Connection& client, worker::Job job) {
  if (job.ByteSizeLong() > kLongestLabel) {
    throw Failure(Failure::kInvalid, "the pattern is longer than any event's name");
  }
  Line& line = lines_[client.user()];
  std::erase_if(line.waiting, [](const auto& waiting) { return waiting.first.expired(); });
  line.waiting.emplace_back(client.weak_from_this(), std::move(job));
  if (!line.running) start_next(client.user());
}

worker::Job Inspections::place(worker::Job job, Line& line) const {
  line.core.reset();
  line.core = context_.cores.borrow();
  if (line.core) job.set_free_cpu(line.core->cpu);
  for (const CorePool::Standing& standing : context_.cores.standings()) {
    if (standing.grant == nullptr) continue;
    job.mutable_leased_cpus()->Add(standing.grant->cpus.begin(), standing.grant->cpus.end());
  }
  return job;
}

void Inspections::start_next(User user) {
  Line& line = lines_.at(user);
  line.running.reset();
  for (; !line.running && !line.waiting.empty(); line.waiting.pop_front()) {
    const std::weak_ptr<Connection> asker = line.waiting.front().first;
    const auto on_end = [this, user, asker](const v1::Response& response) {
      if_connected(asker, [&](Connection& client) { client.finish(response); });
      start_next(user);
    };
    if_connected(asker, [&](Connection& client) {
      try {
        line.running.emplace(context_.loop, context_.options.worker,
                             place(line.waiting.front().second, line),
                             WorkerJob::Handlers{[](const v1::Progress&) {}, on_end});
        client.on_abandon([&line] { line.running->kill(); });
      } catch (const std::exception& exception) {
        client.fail(to_error(exception));
      }
    });
  }
  if (!line.running) lines_.erase(user);
}

}  // namespace counters::service
