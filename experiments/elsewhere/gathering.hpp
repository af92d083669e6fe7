// Makes one run of what the tasks of a cluster have measured.
#pragma once

#include <functional>

#include "counters/remote/remote.pb.h"

namespace counters::experiments {

/// Gives the run of a unit by its index. Throws a Failure that says why there is none.
using ReadUnit = std::function<v1::Run(std::uint32_t unit)>;

/// A unit without a run is listed as failed, and blocks the gate.
v1::Run gather(const remote::Job& job, const ReadUnit& read);

}  // namespace counters::experiments
