// One job in a worker process, from the service's side.
#pragma once

#include <optional>

#include "counters/worker/worker.pb.h"
#include "daemon/jobs/job.hpp"
#include "daemon/transport/channel.hpp"
#include "engine/process/worker_process.hpp"
#include "proto/framing.hpp"

namespace counters::service {

class WorkerJob : public Job {
 public:
  /// Throws Failure if the worker cannot be started.
  WorkerJob(EventLoop& loop, const std::filesystem::path& program, worker::Job job,
            Handlers handlers);

  void grant(const v1::Lease& lease) override;
  /// If the run has clean-up commands, the worker first gets a few seconds to execute them.
  void kill() override;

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
  bool has_cleanups_ = false;
  Timer grace_;
};

}  // namespace counters::service
