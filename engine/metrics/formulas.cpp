#include "engine/metrics/formulas.hpp"

#include <algorithm>

namespace counters::engine {
namespace {

using Values = std::vector<double>;

// The rates are those that `perf stat -d -d` prints: tools/perf/util/stat-shadow.c in Linux. They
// count instructions, then accesses where there is such an event, then misses.
Values rate_and_mpki(Counts of) { return {of[2] / of[1], 1000 * of[2] / of[0]}; }
Values mpki(Counts of) { return {1000 * of[1] / of[0]}; }

// Each of the rest gives the shares of slots: front end, back end, bad speculation, retiring.

// Intel's TMA 5.1, as in skl_client_ratios.py of pmu-tools, for a core whose other thread is idle.
Values skylake(Counts of) {
  const double slots = 4 * of[0];
  const double undelivered = of[1], issued = of[2], retired = of[3], recovering = 4 * of[4];
  return {undelivered / slots, 1 - (undelivered + issued + recovering) / slots,
          (issued - retired + recovering) / slots, retired / slots};
}

Values with_speculation_as_rest(double front, double back, double retiring) {
  return {front, back, std::max(0.0, 1 - front - back - retiring), retiring};
}

// From here on Intel's big cores count slots, then retiring, bad speculation, front and back end.
// The four have to add up to the slots, or else the shares are not finite.
Values packed_shares(Counts of) {
  const double sum = of[1] + of[2] + of[3] + of[4];
  const double whole = sum > 0.9 * of[0] && sum < 1.1 * of[0] ? sum : 0;
  return {of[3] / whole, of[4] / whole, of[2] / whole, of[1] / whole};
}

// icl_client_ratios.py, with INT_MISC.UOP_DROPPING and INT_MISC.CLEARS_COUNT.
Values ice_lake(Counts of) {
  const Values packed = packed_shares(of);
  return with_speculation_as_rest(packed[0] - of[5] / of[0], packed[1] + 5 * of[6] / of[0],
                                  packed[3]);
}

// spr_server_ratios.py and adl_glc_ratios.py, with INT_MISC.UOP_DROPPING.
Values golden_cove(Counts of) {
  const Values packed = packed_shares(of);
  return with_speculation_as_rest(packed[0] - of[5] / of[0], packed[1], packed[3]);
}

// adl_grt_ratios.py.
Values gracemont(Counts of) {
  const double slots = 5 * of[0];
  return with_speculation_as_rest(of[1] / slots, of[2] / slots, of[3] / slots);
}

// mtl_cmt_ratios.py and lnl_skt_ratios.py: an event for each share.
template <int kWidth>
Values later_atom(Counts of) {
  const double slots = kWidth * of[0];
  return {of[1] / slots, of[2] / slots, of[3] / slots, of[4] / slots};
}

// tools/perf/pmu-events/arch/x86/amdzen4/pipeline.json in Linux, and the same of amdzen5. The fifth
// share, which the core's other thread takes, is left out: its event would need the watchdog's
// counter.
template <int kWidth>
Values zen(Counts of) {
  const double slots = kWidth * of[0];
  const double dispatched = of[3], retired = of[4];
  return {of[1] / slots, of[2] / slots, (dispatched - retired) / slots, retired / slots};
}

// Arm's telemetry-solution, neoverse_*_pmu.json. The last event is BR_MIS_PRED or
// STALL_FRONTEND_FLUSH, each of which is charged so many cycles to the front and to the back end.
// Up to r0p2, an N2 counts one stalled slot too many in each cycle.
template <int kWidth, int kFrontCycles, int kBackCycles, int kExcessSlots = 0>
Values neoverse(Counts of) {
  const double cycles = of[0], slots = kWidth * cycles, excess = kExcessSlots * cycles;
  const double kept = of[1] / of[2];
  const double used = 1 - (of[5] - excess) / slots;
  const double flushes = of[6] / cycles;
  return {(of[4] - excess) / slots - kFrontCycles * flushes, of[3] / slots - kBackCycles * flushes,
          (1 - kept) * used + (kFrontCycles + kBackCycles) * flushes, kept * used};
}

}  // namespace

std::span<const Formula> formulas() {
  static constexpr char kZen[] = "r76,r1000001a0,r100001ea0,r7aa,rc1";
  static constexpr char kArm[] = "cycles,r3a,r3b,r3d,r3e,r3f,r10";
  static constexpr char kLaterArm[] = "cycles,r3a,r3b,r3d,r3e,r3f,r8162";
  static const std::vector<std::string_view> kShares{"frontend-bound", "backend-bound",
                                                     "bad-speculation", "retiring"};
  static const std::vector<Formula> kFormulas{
      {"cache-l1d",
       "instructions,L1-dcache-loads,L1-dcache-load-misses",
       {"l1d-miss-rate", "l1d-mpki"},
       rate_and_mpki},
      {"cache-l1i", "instructions,L1-icache-load-misses", {"l1i-mpki"}, mpki},
      {"cache-last",
       "instructions,cache-references,cache-misses",
       {"cache-miss-rate", "cache-mpki"},
       rate_and_mpki},
      {"branch-all",
       "instructions,branches,branch-misses",
       {"branch-miss-rate", "branch-mpki"},
       rate_and_mpki},
      {"tlb-data",
       "instructions,dTLB-loads,dTLB-load-misses",
       {"dtlb-miss-rate", "dtlb-mpki"},
       rate_and_mpki},
      {"tlb-code", "instructions,iTLB-load-misses", {"itlb-mpki"}, mpki},
      {"topdown-unknown", "instructions", kShares, nullptr},
      {"topdown-skylake", "cycles,r19c,r10e,r2c2,r10d", kShares, skylake},
      {"topdown-ice-lake", "r400,r8000,r8100,r8200,r8300,r100d,r104010d", kShares, ice_lake},
      {"topdown-golden-cove", "r400,r8000,r8100,r8200,r8300,r10ad", kShares, golden_cove},
      // lnl_lnc_ratios.py.
      {"topdown-lion-cove", "r400,r8000,r8100,r8200,r8300", kShares, packed_shares},
      {"topdown-gracemont", "cycles,r71,r74,rc2", kShares, gracemont},
      {"topdown-crestmont", "cycles,r71,r74,r73,r72", kShares, later_atom<6>},
      {"topdown-skymont", "cycles,r19c,r2a4,r73,r2c2", kShares, later_atom<8>},
      {"topdown-zen4", kZen, kShares, zen<6>},
      {"topdown-zen5", kZen, kShares, zen<8>},
      {"topdown-neoverse-v1", kArm, kShares, neoverse<8, 4, 0>},
      {"topdown-neoverse-early-n2", kArm, kShares, neoverse<5, 1, 3, 1>},
      {"topdown-neoverse-n2", kArm, kShares, neoverse<5, 1, 3>},
      {"topdown-neoverse-v2", kArm, kShares, neoverse<8, 1, 3>},
      {"topdown-neoverse-n3", kLaterArm, kShares, neoverse<5, 1, 0>},
      {"topdown-neoverse-v3", kLaterArm, kShares, neoverse<10, 1, 0>}};
  return kFormulas;
}

}  // namespace counters::engine
