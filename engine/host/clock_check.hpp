// Waiting for a steady clock before a run.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <vector>

namespace counters::engine {

/// Returns the clock speeds from one short block of probes, in Hz. Empty if the speed cannot be
/// probed.
using ClockBlock = std::function<std::vector<double>()>;

/// Long enough for a load-following frequency governor to change the speed once.
inline constexpr std::chrono::milliseconds kLongClockBlock{20};

/// Probes the clock speed for `length`, which keeps the calling thread's core busy.
std::vector<double> probe_block(std::chrono::milliseconds length = kLongClockBlock);

/// Takes up to `most_blocks` blocks of probes, and returns whether three in a row agreed on the
/// clock speed. Empty if the speed cannot be probed.
std::optional<bool> wait_for_steady_clock(const ClockBlock& block, int most_blocks);

}  // namespace counters::engine
