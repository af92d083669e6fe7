// Handles `events`, `doctor` and `verify`. They probe the machine, so a worker executes them. Each
// user gets one worker at a time, so that nobody can fill the machine with workers or hold up
// another user.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "daemon/context.hpp"
#include "daemon/jobs/worker_job.hpp"
#include "daemon/transport/connection.hpp"

namespace counters::service {

class Inspections {
 public:
  explicit Inspections(Context& context) : context_(context) {}

  void request(Connection& client, worker::Job job);

 private:
  struct UserQueue {
    std::deque<std::pair<std::weak_ptr<Connection>, worker::Job>> waiting;
    std::optional<CorePool::BorrowedCore> core;
    std::optional<WorkerJob> running;
  };

  void start_next(User user);
  worker::Job place(worker::Job job, UserQueue& queue) const;

  Context& context_;
  std::map<User, UserQueue> queues_;
};

}  // namespace counters::service
