// Whether a submission may enter the queue.
#pragma once

#include "daemon/context.hpp"

namespace counters::service {

/// What the run needs. Spells out the defaults in its spec and names its cases. Throws an INVALID
/// Failure for what is wrong or past a limit, and BUSY if the user's queue is full.
Demand admit_run(Context& context, User user, v1::Run& run);

/// The part of an enclosing run's CPUs that meets `demand`. Throws an INVALID Failure if none does.
Grant share_grant(const Grant& enclosing, const Demand& demand);

/// Admits everything but the spec, and makes the run.
v1::Run make_run(const Context& context, User user, const v1::SubmitRequest& request);

}  // namespace counters::service
