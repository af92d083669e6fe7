// The service as one user may see it.
#pragma once

#include "daemon/runs/runs.hpp"

namespace counters::service {

v1::Status read_status(Context& context, Runs& runs, User viewer);

}  // namespace counters::service
