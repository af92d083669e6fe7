// Work that makes most hardware events happen, to tell one that counts from one that is dead.
#pragma once

namespace counters::detail {

/// Misses each level of cache and the TLBs, mispredicts branches, divides, and enters the kernel.
/// It takes about 0.2 ms and 64 page faults.
void provoke_hardware_events() noexcept;

}  // namespace counters::detail
