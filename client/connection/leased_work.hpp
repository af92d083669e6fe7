// Work of many executions that the client does under a lease, outside any run.
#pragma once

#include "client/connection/link.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::client {

using LeasedWork = std::function<void(engine::HeldCores&, const engine::CommandSetting&,
                                      const engine::ProgressSink&)>;

/// Takes the placement and the timeout from `spec`, shows the progress and ends the work at Ctrl-C.
/// It runs on a thread of its own, which it may pin. What it throws is thrown here.
void work_under_lease(const v1::RunSpec& spec, const Arguments& arguments, Link& link,
                      const LeasedWork& work);

}  // namespace counters::client
