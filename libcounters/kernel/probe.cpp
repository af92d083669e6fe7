#include "libcounters/kernel/probe.hpp"

#include <algorithm>

namespace counters::detail {
namespace {

/// How long to wait for a group to run. The kernel rotates groups at the scheduler's tick, which is
/// 10 ms at its slowest.
constexpr std::uint64_t kPatienceNs = 25'000'000;

}  // namespace

Probe probe(PerfGroup& group) {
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

std::vector<bool> find_counting_members(PerfGroup& group, System& system) {
  std::vector<bool> counts(group.size());
  if (group.set_enabled(true) != 0) return counts;
  GroupSnapshot snapshot(group.size());
  const auto do_all_count = [&] {
    group.read(snapshot);
    for (std::size_t member = 0; member < counts.size(); ++member) {
      if (snapshot.decode(member).value > 0) counts[member] = true;
    }
    return std::ranges::count(counts, false) == 0;
  };
  // Common events already count during the first read. The others need one whole run of
  // provoke_events() during which the group stays on its counters.
  bool is_done = do_all_count();
  for (std::uint64_t missed_ns = 0; !is_done && missed_ns < kPatienceNs;) {
    const Position before = snapshot.decode(0);
    system.provoke_events();
    is_done = do_all_count();
    Count round;
    round.add(before, snapshot.decode(0));
    is_done = is_done || round.missed == 0;
    missed_ns += round.missed;
  }
  group.set_enabled(false);
  return counts;
}

}  // namespace counters::detail
