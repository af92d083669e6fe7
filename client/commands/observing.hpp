// What `run --pid` and `explain --pid` share, and the former itself.
#pragma once

#include "client/connection/link.hpp"
#include "engine/process/observed_process.hpp"

namespace counters::client {

/// Returns at the end of the spec's budget, on Ctrl-C, or when the process ends. Calls
/// `on_interval` after each of the spec's intervals, and after the last part of one.
void watch_process(const engine::ObservedProcess& process, const v1::RunSpec& spec,
                   const std::function<void()>& on_interval = {});

/// Counts, stores and prints. Returns the exit status.
int observe(const v1::SubmitRequest& request, const Arguments& arguments, Link& link);

}  // namespace counters::client
