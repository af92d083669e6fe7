// Intel's top-down events, from Ice Lake on. They share one register of packed fractions, which the
// kernel turns into counts only on read(), and only in a group that `slots` leads.
#pragma once

#include "libcounters/events/pmu.hpp"

namespace counters::detail {

enum class Topdown { kNone, kSlots, kMetric };

/// What the kernel takes `encoding` for on `pmu`, which may be null. The same codes are ordinary
/// events on a PMU without `slots`.
Topdown topdown_role(const Encoding& encoding, const Pmu* pmu);

Encoding slots_encoding(const Pmu& pmu);

}  // namespace counters::detail
