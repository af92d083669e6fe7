// Intel's top-down events, from Ice Lake on. They share one register of packed fractions, which the
// kernel turns into counts only on read(), and only in a group that `slots` leads.
#pragma once

#include "libcounters/events/pmu.hpp"

namespace counters::detail {

enum class Topdown { kNone, kSlots, kMetric };

/// The role that the kernel gives `encoding` on `pmu`, which may be null. On a PMU without `slots`
/// the same codes are ordinary events.
Topdown topdown_role(const Encoding& encoding, const Pmu* pmu);

Encoding slots_encoding(const Pmu& pmu);

}  // namespace counters::detail
