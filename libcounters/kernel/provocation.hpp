// A workload that triggers most hardware events, to tell an event that counts from one stuck at 0.
#pragma once

namespace counters::detail {

/// Misses each level of cache and the TLBs, mispredicts branches, divides, and enters the kernel.
/// It takes about 0.2 ms and 64 page faults.
void provoke_hardware_events() noexcept;

}  // namespace counters::detail
