// Work that the client does under a lease but outside any run, such as building or profiling.
#pragma once

#include "client/connection/link.hpp"
#include "engine/workloads/command/command_plan.hpp"

namespace counters::client {

using LeasedWork = std::function<void(engine::HeldCores&, const engine::CommandSetting&,
                                      const engine::ProgressSink&)>;

/// For work that builds. A build disturbs every core, so no other run may be measured meanwhile.
inline v1::RunSpec exclusively(v1::RunSpec spec) {
  spec.mutable_placement()->set_exclusive(true);
  return spec;
}

/// Calls `work` under a lease with the placement and timeout of `spec`, shows its progress, and
/// stops it on Ctrl-C. `work` gets a thread of its own, which it may pin. Any exception from `work`
/// is rethrown here.
void work_under_lease(const v1::RunSpec& spec, const Arguments& arguments, Link& link,
                      const LeasedWork& work);

/// For a part of such work that only waits for another host: others may use this machine meanwhile.
/// The lease is asked for again unless `wait` throws.
void set_lease_aside(const v1::RunSpec& spec, Link& link, const std::function<void()>& wait);

}  // namespace counters::client
