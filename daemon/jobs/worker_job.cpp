#include "daemon/jobs/worker_job.hpp"

#include <unistd.h>
#include <algorithm>

#include "proto/errors.hpp"

namespace counters::service {
namespace {

bool has_cleanup(const v1::RunSpec& spec) {
  return std::ranges::any_of(spec.command().commands(), &v1::Command::has_cleanup) ||
         std::ranges::any_of(spec.suite().benchmarks(), has_cleanup);
}

}  // namespace

WorkerJob::WorkerJob(EventLoop& loop, const std::filesystem::path& program, worker::Job job,
                     Handlers handlers)
    : WorkerJob(loop, program, socket_pair(), std::move(handlers)) {
  has_cleanups_ = has_cleanup(job.measure().spec());
  job.set_service_pid(getpid());
  channel_.send(frame(job));
  receive();
}

WorkerJob::WorkerJob(EventLoop& loop, const std::filesystem::path& program,
                     std::pair<Descriptor, Descriptor> sockets, Handlers handlers)
    : handlers_(std::move(handlers)),
      channel_(loop, std::move(sockets.first)),
      process_(program, std::move(sockets.second)),
      grace_(loop) {}

void WorkerJob::kill() {
  if (!has_cleanups_) return process_.kill();
  channel_.end_sending();  // The worker takes this as the end of its lease.
  if (!grace_.is_pending()) grace_.start(kTimeToStop, [this] { process_.kill(); });
}

void WorkerJob::grant(const v1::Lease& lease) {
  worker::Job job;
  *job.mutable_measure()->mutable_lease() = lease;
  channel_.send(frame(job));
}

void WorkerJob::receive() {
  channel_.receive([this](std::string_view bytes) {
    if (bytes.empty()) return end();
    try {
      responses_.feed(bytes);
      if (responses_.pending_bytes() > kMaxResultBytes) {
        throw Failure(Failure::kInvalid, "the result is past the limit of {}; take fewer samples",
                      format_size(kMaxResultBytes));
      }
      while (std::optional<v1::Response> response = responses_.next()) {
        if (response->has_progress()) {
          handlers_.on_progress(response->progress());
        } else if (response->has_lease()) {
          handlers_.on_widen();
        } else if (response->run().state() == v1::RUNNING) {
          handlers_.on_part(response->run());
        } else {
          last_answer_ = std::move(response);
        }
      }
    } catch (const Failure& failure) {
      *last_answer_.emplace().mutable_error() = to_error(failure);
      process_.kill();
      return end();
    }
    receive();
  });
}

// The socket closes after the process has given back its memory, so reaping does not block.
void WorkerJob::end() {
  const std::string how = process_.reap();
  if (!last_answer_) {
    *last_answer_.emplace().mutable_error() =
        to_error(Failure(Failure::kWorkload, "the worker {} before it answered", how));
  }
  const auto on_end = std::move(handlers_.on_end);
  on_end(std::move(*last_answer_));
}

}  // namespace counters::service
