#include "client/connection/local_execution.hpp"

#include <unistd.h>

#include "client/connection/interruption.hpp"
#include "engine/plan_workload.hpp"
#include "proto/errors.hpp"
#include "proto/times.hpp"

namespace counters::client {

engine::CommandSetting setting_of(const v1::Lease& lease, const Arguments& arguments,
                                  const Link& link, std::stop_token stop) {
  // The commands' output may share standard output with a table, but would corrupt other formats.
  const int output = arguments.format == Format::kTable ? STDOUT_FILENO : STDERR_FILENO;
  return {.environment = arguments.environment,
          .run_id = lease.run_id(),
          .lease = link.socket(),
          .output = arguments.show_output ? output : -1,
          .stop = std::move(stop),
          .lease_duration = from_proto(lease.duration()),
          .earlier = {lease.earlier().begin(), lease.earlier().end()}};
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
  if (thread_.joinable()) {
    const std::lock_guard lock(mutex_);
    wide_lease_ = lease;
    has_widened_.notify_one();
  } else {
    thread_ = std::jthread([this, lease](const std::stop_token& stop) {
      leave_signals_to_main_thread();
      link_.send(frame_result(measure(lease, stop)));
    });
  }
  engine::move_thread(own_cpus_);
  engine::step_off(engine::place_of(lease).all());
}

v1::Lease LocalExecution::ask_for_wide_cpus(const std::stop_token& stop) {
  v1::Request request;
  request.mutable_widen();
  link_.send(frame(request));
  std::unique_lock lock(mutex_);
  if (has_widened_.wait(lock, stop, [&] { return wide_lease_.has_value(); })) return *wide_lease_;
  throw Failure(Failure::kStopped, "it was waiting for more cores");
}

v1::Run LocalExecution::measure(const v1::Lease& lease, const std::stop_token& stop) {
  try {
    engine::HeldCores cores(lease, [&] { return ask_for_wide_cpus(stop); });
    return engine::plan_workload(spec_)->measure(cores, setting_of(lease, arguments_, link_, stop),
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
