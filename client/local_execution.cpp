#include "local_execution.hpp"

#include <unistd.h>

#include "interruption.hpp"
#include "proto/failure.hpp"

namespace counters::client {

engine::Place place_of(const v1::Lease& lease) {
  return {{lease.cpus().begin(), lease.cpus().end()},
          {lease.siblings().begin(), lease.siblings().end()}};
}

engine::CommandSetting setting_of(const v1::Lease& lease, const Arguments& arguments,
                                  const Link& link, std::stop_token stop) {
  // Only a table leaves room on standard output for anything else.
  const int output = arguments.format == Format::kTable ? STDOUT_FILENO : STDERR_FILENO;
  return {arguments.environment, lease.run_id(),
          link.socket(),         arguments.show_output ? output : -1,
          std::move(stop),       from_proto(lease.duration())};
}

engine::ProgressSink SharedProgress::sink() {
  return [this](const std::string& activity, double fraction) {
    const std::lock_guard lock(mutex_);
    latest_.emplace().set_activity(activity);
    latest_->set_fraction(fraction);
  };
}

std::optional<v1::Progress> SharedProgress::latest() const {
  const std::lock_guard lock(mutex_);
  return latest_;
}

void LocalExecution::start(const v1::Lease& lease) {
  thread_ = std::jthread([this, lease](std::stop_token stop) {
    leave_signals_to_main_thread();
    link_.send(frame_result(measure(lease, std::move(stop))));
  });
  engine::step_off(place_of(lease).all());
}

v1::Run LocalExecution::measure(const v1::Lease& lease, std::stop_token stop) {
  try {
    return engine::measure_commands(spec_, place_of(lease),
                                    setting_of(lease, arguments_, link_, std::move(stop)),
                                    progress_.sink());
  } catch (const std::exception& exception) {
    v1::Run stopped;
    *stopped.mutable_error() = to_error(exception);
    return stopped;
  }
}

std::optional<v1::Progress> LocalExecution::progress() const {
  return arguments_.show_output ? std::nullopt : progress_.latest();
}

}  // namespace counters::client
