#include "daemon/requests/status.hpp"

#include <unistd.h>

#include "base/failure.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

v1::Limits describe_limits(Context& context) {
  const Limits& limits = context.options.limits;
  v1::Limits described;
  described.set_frame_bytes(kMaxFrameBytes);
  described.set_connections_per_user(static_cast<std::uint32_t>(limits.connections_per_user));
  described.set_queued_per_user(static_cast<std::uint32_t>(limits.queued_per_user));
  described.set_run_memory_bytes(context.cores.memory_room().bytes);
  *described.mutable_run_duration() = to_proto(limits.run_duration);
  *described.mutable_lease_duration() = to_proto(limits.lease_duration);
  return described;
}

void add_own_queue(Context& context, Runs& runs, User viewer, v1::Status& status) {
  std::uint32_t position = 0;
  for (const auto& [request, grant] : context.cores.queue()) {
    v1::Status::Entry& entry = *status.add_queue();
    const Demand& demand = request->demand;
    entry.set_state(grant != nullptr ? v1::RUNNING : v1::QUEUED);
    entry.set_is_lease(!request->run_id);
    entry.set_is_own(request->user == viewer);
    entry.set_cores(static_cast<std::uint32_t>(std::max(demand.cores, demand.cpus.size())));
    if (viewer == kRoot) entry.set_uid(request->user);
    entry.set_exclusive(demand.exclusive);
    if (grant != nullptr) {
      entry.mutable_cpus()->Add(grant->cpus.begin(), grant->cpus.end());
    } else {
      entry.set_queue_position(++position);
    }
    if (request->run_id && (entry.is_own() || viewer == kRoot)) {
      *entry.mutable_run() = runs.held(*request->run_id)->summary();
    }
  }
}

void add_other_processes(Store& store, User viewer, v1::Status& status) {
  for (const Store::Row& row : store.held_elsewhere()) {
    v1::Status::Entry& entry = *status.add_queue();
    entry.set_state(row.summary.state());
    entry.set_is_own(row.summary.uid() == viewer);
    entry.set_elsewhere(true);
    if (entry.is_own() || viewer == kRoot) *entry.mutable_run() = row.summary;
  }
}

}  // namespace

v1::Status read_status(Context& context, Runs& runs, User viewer) {
  const Options& options = context.options;
  v1::Status status;
  status.set_version(COUNTERS_VERSION);
  status.set_embedded(options.embedded);
  status.set_pid(getpid());
  status.set_uid(geteuid());
  if (!options.socket.empty()) status.set_socket(printable(options.socket));
  status.set_store(printable(options.state_dir.string()));
  for (const int cpu : usable_cpus(options.cores)) status.add_cpus(cpu);
  *status.mutable_limits() = describe_limits(context);
  const std::optional<v1::Error> store_error =
      context.store.exists() ? context.store.find_write_error() : std::nullopt;
  if (store_error) *status.mutable_store_error() = *store_error;
  runs.recover();
  add_own_queue(context, runs, viewer, status);
  if (!store_error) add_other_processes(context.store, viewer, status);
  return status;
}

}  // namespace counters::service
