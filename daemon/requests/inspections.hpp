// `events` and `doctor`. They try things out, so a worker executes them; one at a time for each
// user, so that nobody can fill the machine with workers or hold up another user.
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
  struct Line {
    std::deque<std::pair<std::weak_ptr<Connection>, worker::Job>> waiting;
    std::optional<CorePool::Borrowed> core;
    std::optional<WorkerJob> running;
  };

  void start_next(User user);
  worker::Job place(worker::Job job, Line& line) const;

  Context& context_;
  std::map<User, Line> lines_;
};

}  // namespace counters::service
