// The one place that knows every kind of workload.
#pragma once

#include <memory>

#include "engine/workloads/workload.hpp"

namespace counters::engine {

/// Throws an INVALID Failure that says what is wrong with the request.
std::unique_ptr<Workload> plan_workload(const v1::RunSpec& request);

}  // namespace counters::engine
