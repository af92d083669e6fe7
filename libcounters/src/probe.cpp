#include "probe.hpp"

namespace counters::detail {

Probe probe(PerfGroup& group) {
  // Groups take turns at the scheduler's tick, which is 10 ms at its slowest.
  constexpr std::uint64_t kPatienceNs = 25'000'000;
  constexpr int kMaxReads = 200'000;
  constexpr int kReadsWhileRunning = 3;
  if (group.set_enabled(true) != 0) return Probe::kNeverRuns;
  GroupSnapshot snapshot(group.size());
  group.read(snapshot);
  const Position first = snapshot.decode(0);
  Count count;
  // The reads are themselves the work that is counted.
  for (int reads = 0, running_reads = 0; reads < kMaxReads; ++reads) {
    const std::uint64_t running_before = count.running;
    group.read(snapshot);
    count = {};
    count.add(first, snapshot.decode(0));
    if (count.running > running_before) ++running_reads;
    if (count.error != 0 || count.raw > 0 || count.missed > kPatienceNs ||
        running_reads == kReadsWhileRunning) {
      break;
    }
  }
  group.set_enabled(false);
  if (count.raw > 0) return Probe::kCounts;
  return count.running > 0 ? Probe::kCountsNothing : Probe::kNeverRuns;
}

}  // namespace counters::detail
