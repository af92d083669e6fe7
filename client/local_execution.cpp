#include "local_execution.hpp"

#include <unistd.h>

#include <csignal>

#include "engine/command_run.hpp"
#include "proto/failure.hpp"

namespace counters::client {

void LocalExecution::start(const v1::Lease& lease) {
  thread_ = std::jthread([this, lease](std::stop_token stop) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);  // Signals are to wake the main thread.
    link_.send(frame_result(measure(lease, std::move(stop))));
  });
  std::vector<int> leased(lease.cpus().begin(), lease.cpus().end());
  leased.insert(leased.end(), lease.siblings().begin(), lease.siblings().end());
  engine::step_off(leased);
}

v1::Run LocalExecution::measure(const v1::Lease& lease, std::stop_token stop) {
  // Only a table leaves room on standard output for anything else.
  const int output = arguments_.format == Format::kTable ? STDOUT_FILENO : STDERR_FILENO;
  const engine::CommandSetting setting{arguments_.environment, lease.run_id(),
                                       link_.socket(),         arguments_.show_output ? output : -1,
                                       std::move(stop),        from_proto(lease.duration())};
  const engine::Place place{{lease.cpus().begin(), lease.cpus().end()},
                            {lease.siblings().begin(), lease.siblings().end()}};
  try {
    return engine::measure_commands(arguments_.request.submit().spec(), place, setting,
                                    [this](const std::string& activity, double fraction) {
                                      const std::lock_guard lock(mutex_);
                                      progress_.emplace().set_activity(activity);
                                      progress_->set_fraction(fraction);
                                    });
  } catch (const std::exception& exception) {
    v1::Run stopped;
    *stopped.mutable_error() = to_error(exception);
    return stopped;
  }
}

std::optional<v1::Progress> LocalExecution::progress() const {
  const std::lock_guard lock(mutex_);
  return arguments_.show_output ? std::nullopt : progress_;
}

}  // namespace counters::client
