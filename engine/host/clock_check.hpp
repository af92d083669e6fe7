// Waiting for a steady clock before a run.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace counters::engine {

/// Gives the clock speeds of one short block of probes, in Hz; none where there is no probe.
using ClockBlock = std::function<std::vector<double>()>;

/// Keeps the calling thread's core busy for 20 ms.
std::vector<double> probe_block();

/// Whether three blocks in a row agreed before `most_blocks` were taken. Unknown without a probe.
std::optional<bool> wait_for_steady_clock(const ClockBlock& block, int most_blocks);

}  // namespace counters::engine
