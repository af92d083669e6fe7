// What this machine can count and what disturbs measurements on it. It changes no setting.
#pragma once

#include "counters/v1/service.pb.h"
#include "engine/host/system_files.hpp"

namespace counters::engine {

/// Tries counting, tracing and the clock, then reads the settings. Takes about 0.3 s. Call it
/// before the process starts threads. The clock is probed only on `free_cpu`, and the load on
/// `leased` CPUs is no finding.
v1::Diagnosis diagnose(std::optional<int> free_cpu, const std::vector<int>& leased);

/// The checks that only read files. `diagnosis` must hold the host.
void check_settings(const Path& root, int cpu, v1::Diagnosis& diagnosis);

}  // namespace counters::engine
