#include "daemon/runs/leases.hpp"

#include "proto/errors.hpp"
#include "proto/times.hpp"

namespace counters::service {

v1::Lease to_lease(const Grant& cores, Nanoseconds duration) {
  v1::Lease lease;
  lease.mutable_cpus()->Add(cores.cpus.begin(), cores.cpus.end());
  lease.mutable_siblings()->Add(cores.siblings.begin(), cores.siblings.end());
  *lease.mutable_duration() = to_proto(duration);
  return lease;
}

void Leases::request(Connection& client, const v1::LeaseRequest& request) {
  const Nanoseconds limit = context_.options.limits.lease_duration;
  const Nanoseconds duration = request.has_duration() ? from_proto(request.duration()) : limit;
  if (duration.count() <= 0 || duration > limit) {
    throw Failure(Failure::kInvalid,
                  "a lease's duration must be above zero, and at most {} on this service",
                  format_duration(limit));
  }
  if (leases_.contains(&client)) {
    throw Failure(Failure::kInvalid, "this connection holds a lease; release that first");
  }
  Demand demand = context_.cores.admit(client.user(), request.placement());
  const auto refuse = [this, &client](const v1::Error& error) {
    forget(client);
    client.fail(error);
  };
  leases_.try_emplace(&client, context_.loop)
      .first->second.claim.emplace(
          context_.cores,
          CorePool::Request{
              client.user(), std::move(demand), std::nullopt,
              [&client](const v1::Progress& progress) { client.report(progress); },
              [this, &client, duration](const Grant& cores) { grant(client, cores, duration); },
              refuse});
  client.on_abandon([refuse] {
    refuse(to_error(Failure(Failure::kStopped, "the request for a lease was abandoned")));
  });
}

void Leases::grant(Connection& client, const Grant& cores, Nanoseconds duration) {
  leases_.at(&client).expiry.start(duration, [this, &client, duration] {
    forget(client);
    client.close_with(to_error(
        Failure(Failure::kTimeout, "the lease ended after its {}", format_duration(duration))));
  });
  context_.log_info(
      fmt::format("uid {} leases CPU {}", client.user(), format_cpu_list(cores.cpus)));
  v1::Response response;
  *response.mutable_lease() = to_lease(cores, duration);
  for (const int cpu : context_.cores.wide_cpus()) response.mutable_lease()->add_wide_cpus(cpu);
  client.finish(response);
}

void Leases::release(Connection& client) {
  if (leases_.erase(&client) == 0) {
    throw Failure(Failure::kInvalid, "this connection holds no lease");
  }
  v1::Response response;
  response.mutable_released();
  client.finish(response);
}

}  // namespace counters::service
