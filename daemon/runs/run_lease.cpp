#include "daemon/runs/run_lease.hpp"

#include <algorithm>
#include <utility>

#include "daemon/runs/leases.hpp"
#include "proto/errors.hpp"
#include "proto/times.hpp"

namespace counters::service {

void RunLease::enqueue(CorePool::Request request) {
  wide_cpus_ = context_.cores.wide_cpus();
  claim_.emplace(context_.cores, std::move(request));
}

void RunLease::confine_to(const RunLease& enclosing) {
  if (enclosing.grant_) wide_cpus_ = enclosing.grant_->cpus;
}

Nanoseconds RunLease::time_limit() const {
  return run_.spec().has_timeout() ? from_proto(run_.spec().timeout())
                                   : context_.options.limits.run_duration;
}

v1::Lease RunLease::begin(const Grant& grant, std::function<void(const v1::Error&)> on_timeout) {
  grant_ = grant;
  context_.log_info(fmt::format("run {} starts on CPU {}", run_.id(), format_cpu_list(grant.cpus)));
  began_ = std::chrono::steady_clock::now();
  const Nanoseconds time_left = time_limit() - time_used_;
  timeout_.start(time_left, [this, on_timeout = std::move(on_timeout)] {
    on_timeout(to_error(
        Failure(Failure::kTimeout, "the run timed out after {}, {}", format_duration(time_limit()),
                run_.spec().has_timeout() ? "its --timeout" : "the service's limit")));
  });
  v1::Lease lease = to_lease(grant, time_left);
  lease.set_run_id(run_.id());
  lease.mutable_wide_cpus()->Add(wide_cpus_.begin(), wide_cpus_.end());
  return lease;
}

bool RunLease::can_widen() const {
  return run_.spec().placement().automatic() && wide_cpus_.size() >= 2 && grant_.has_value();
}

void RunLease::widen(const std::function<void(const Grant&)>& on_grant) {
  timeout_.cancel();
  time_used_ = std::min<Nanoseconds>(time_limit(), std::chrono::steady_clock::now() - began_);
  const std::vector<int> cpus = std::exchange(wide_cpus_, {});
  // An enclosed run does not queue, because the enclosing run holds these CPUs already.
  if (!claim_ && grant_) return on_grant({.cpus = cpus, .siblings = grant_->siblings});
  grant_.reset();
  if (claim_) claim_->trade(cpus, on_grant);
}

void RunLease::end() {
  timeout_.cancel();
  claim_.reset();
  grant_.reset();
}

}  // namespace counters::service
