// One job in a worker process, from the service's side.
#pragma once

#include <optional>

#include "channel.hpp"
#include "counters/worker/worker.pb.h"
#include "engine/worker_process.hpp"
#include "proto/framing.hpp"

namespace counters::service {

class WorkerJob {
 public:
  struct Handlers {
    std::function<void(const v1::Progress&)> on_progress;
    /// Runs once the process is gone, with its last answer or an error. May destroy the job.
    std::function<void(v1::Response)> on_end;
  };

  /// Throws Failure if the worker cannot be started.
  WorkerJob(EventLoop& loop, const std::filesystem::path& program, worker::Job job,
            Handlers handlers);

  void kill() const { process_.kill(); }

 private:
  WorkerJob(EventLoop& loop, const std::filesystem::path& program,
            std::pair<Descriptor, Descriptor> sockets, Handlers handlers);
  void receive();
  void end();

  Handlers handlers_;
  Channel channel_;
  engine::WorkerProcess process_;
  ResponseReader responses_;
  std::optional<v1::Response> last_answer_;
};

}  // namespace counters::service
