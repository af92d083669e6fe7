// The answer to `status`, without what the asking user may not see.
#pragma once

#include "daemon/runs/runs.hpp"

namespace counters::service {

v1::Status read_status(Context& context, Runs& runs, User viewer);

}  // namespace counters::service
