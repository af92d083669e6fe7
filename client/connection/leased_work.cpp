#include "client/connection/leased_work.hpp"

#include <future>
#include <thread>

#include "base/failure.hpp"
#include "client/connection/interruption.hpp"
#include "client/connection/local_execution.hpp"
#include "client/output/progress.hpp"
#include "engine/process/launcher.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

/// A stand-in lease for a counterctl that is itself started by a measured command. The enclosing
/// run already holds the cores, so a request for a real lease would wait for that run.
v1::Lease enclosing_lease(const v1::RunSpec& spec, const char* run_id) {
  v1::Lease lease;
  lease.set_run_id(printable(run_id));
  for (const int cpu : engine::thread_cpus()) lease.add_cpus(cpu);
  *lease.mutable_duration() =
      spec.has_timeout() ? spec.timeout() : to_proto(std::chrono::hours(24));
  return lease;
}

v1::Lease ask_for_lease(const v1::RunSpec& spec, Link& link) {
  v1::Request request;
  *request.mutable_lease()->mutable_placement() = spec.placement();
  if (spec.has_timeout()) *request.mutable_lease()->mutable_duration() = spec.timeout();
  return link.ask(request).lease();
}

void release_lease(Link& link) {
  v1::Request release;
  release.mutable_release();
  link.ask(release);
}

v1::Lease trade_for_wide_cpus(v1::RunSpec spec, v1::Lease lease, Link& link) {
  *lease.mutable_cpus() = lease.wide_cpus();
  // An exclusive lease already holds the wide CPUs.
  if (spec.placement().exclusive()) return lease;
  release_lease(link);
  spec.clear_placement();
  *spec.mutable_placement()->mutable_cpus() = lease.wide_cpus();
  return ask_for_lease(spec, link);
}

}  // namespace

void work_under_lease(const v1::RunSpec& spec, const Arguments& arguments, Link& link,
                      const LeasedWork& work) {
  catch_interruptions();
  const char* enclosing = getenv(kEnclosingRunVariable);
  const bool is_enclosed = enclosing != nullptr;
  const v1::Lease lease =
      is_enclosed ? enclosing_lease(spec, enclosing) : ask_for_lease(spec, link);
  const auto end = std::chrono::steady_clock::now() + from_proto(lease.duration());
  engine::HeldCores cores(lease, [&] { return trade_for_wide_cpus(spec, lease, link); });
  SharedProgress progress;
  std::packaged_task<void(const std::stop_token&)> task([&](const std::stop_token& stop) {
    leave_signals_to_main_thread();
    work(cores, setting_of(lease, arguments, link, stop), progress.sink());
  });
  std::future<void> done = task.get_future();
  std::jthread thread(std::move(task));
  const engine::AffinityGuard own_cpus;
  engine::step_off(engine::place_of(lease).all());
  for (ProgressDisplay display;
       done.wait_for(std::chrono::milliseconds(250)) != std::future_status::ready;) {
    if (was_interrupted()) thread.request_stop();
    if (!arguments.show_output) display.set(progress.latest());
    display.refresh();
  }
  if (was_interrupted()) throw Failure(Failure::kStopped, "interrupted");
  if (std::chrono::steady_clock::now() >= end + cores.waited()) {
    throw Failure(Failure::kTimeout, "it timed out after {} while {}",
                  format_duration(from_proto(lease.duration())),
                  progress.latest() ? progress.latest()->activity() : "starting");
  }
  done.get();
  if (!is_enclosed) release_lease(link);
}

void set_lease_aside(const v1::RunSpec& spec, Link& link, const std::function<void()>& wait) {
  const bool is_enclosed = getenv(kEnclosingRunVariable) != nullptr;
  if (!is_enclosed) release_lease(link);
  wait();
  if (!is_enclosed) ask_for_lease(spec, link);
}

}  // namespace counters::client
