// Whether a submission may enter the queue.
#pragma once

#include "daemon/context.hpp"

namespace counters::service {

/// Returns the cores and memory that the run needs. Fills in the defaults of its spec and names its
/// cases. Throws an INVALID Failure if the spec is wrong or past a limit, and BUSY if the user's
/// queue is full.
Demand admit_run(Context& context, User user, v1::Run& run);

/// The part of an enclosing run's CPUs that meets `demand`. Throws an INVALID Failure if none does.
Grant share_grant(const Grant& enclosing, const Demand& demand);

/// Checks the request and makes a queued run from it. admit_run() checks the spec's contents.
v1::Run make_run(const Context& context, User user, const v1::SubmitRequest& request);

}  // namespace counters::service
