#include "libcounters/events/generic_events.hpp"

#include <linux/perf_event.h>

#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

std::vector<GenericEvent> fixed_events() {
  constexpr std::uint32_t kHw = PERF_TYPE_HARDWARE;
  constexpr std::uint32_t kSw = PERF_TYPE_SOFTWARE;
  return {
      {"cycles", "cpu-cycles", kHw, PERF_COUNT_HW_CPU_CYCLES, "core clock cycles", "cpu_cycles"},
      {"instructions", "", kHw, PERF_COUNT_HW_INSTRUCTIONS, "retired instructions", "inst_retired"},
      {"branches", "branch-instructions", kHw, PERF_COUNT_HW_BRANCH_INSTRUCTIONS,
       "retired branches", "br_retired"},
      {"branch-misses", "", kHw, PERF_COUNT_HW_BRANCH_MISSES, "mispredicted branches",
       "br_mis_pred"},
      {"cache-references", "", kHw, PERF_COUNT_HW_CACHE_REFERENCES,
       "cache accesses; the level depends on the CPU", "l1d_cache"},
      {"cache-misses", "", kHw, PERF_COUNT_HW_CACHE_MISSES,
       "cache misses; the level depends on the CPU", "l1d_cache_refill"},
      {"bus-cycles", "", kHw, PERF_COUNT_HW_BUS_CYCLES, "bus clock cycles", "bus_cycles"},
      {"ref-cycles", "", kHw, PERF_COUNT_HW_REF_CPU_CYCLES, "cycles of the fixed reference clock"},
      {"stalled-cycles-frontend", "idle-cycles-frontend", kHw,
       PERF_COUNT_HW_STALLED_CYCLES_FRONTEND, "cycles with nothing to issue", "stall_frontend"},
      {"stalled-cycles-backend", "idle-cycles-backend", kHw, PERF_COUNT_HW_STALLED_CYCLES_BACKEND,
       "cycles waiting for execution or memory", "stall_backend"},
      {"task-clock", "", kSw, PERF_COUNT_SW_TASK_CLOCK, "time on a CPU", "", Fallback::kCpuTime},
      {"cpu-clock", "", kSw, PERF_COUNT_SW_CPU_CLOCK, "time on a CPU, by that CPU's timer", "",
       Fallback::kCpuTime},
      {"page-faults", "faults", kSw, PERF_COUNT_SW_PAGE_FAULTS, "page faults", "",
       Fallback::kFaults},
      {"minor-faults", "", kSw, PERF_COUNT_SW_PAGE_FAULTS_MIN, "page faults served from memory", "",
       Fallback::kMinorFaults},
      {"major-faults", "", kSw, PERF_COUNT_SW_PAGE_FAULTS_MAJ, "page faults that needed I/O", "",
       Fallback::kMajorFaults},
      {"context-switches", "cs", kSw, PERF_COUNT_SW_CONTEXT_SWITCHES, "switches off the CPU", "",
       Fallback::kSwitches, true},
      {"cpu-migrations", "migrations", kSw, PERF_COUNT_SW_CPU_MIGRATIONS, "moves to another CPU",
       "", Fallback::kNone, true},
      {"cgroup-switches", "", kSw, PERF_COUNT_SW_CGROUP_SWITCHES,
       "switches to a task of another cgroup", "", Fallback::kNone, true},
      {"alignment-faults", "", kSw, PERF_COUNT_SW_ALIGNMENT_FAULTS,
       "unaligned accesses fixed by the kernel"},
      {"emulation-faults", "", kSw, PERF_COUNT_SW_EMULATION_FAULTS,
       "instructions emulated by the kernel"},
  };
}

void add_cache_events(std::vector<GenericEvent>& events) {
  struct Cache {
    std::string name, description;
    std::vector<std::uint64_t> operations;
  };
  // In the order of perf_hw_cache_id and perf_hw_cache_op_id.
  const Cache caches[] = {{"L1-dcache", "level 1 data cache", {0, 1, 2}},
                          {"L1-icache", "level 1 instruction cache", {0, 2}},
                          {"LLC", "last-level cache", {0, 1, 2}},
                          {"dTLB", "data TLB", {0, 1, 2}},
                          {"iTLB", "instruction TLB", {0}},
                          {"branch", "branch predictor", {0}},
                          {"node", "local memory", {0, 1, 2}}};
  const std::string singular[] = {"load", "store", "prefetch"};
  const std::string plural[] = {"loads", "stores", "prefetches"};
  for (std::uint64_t id = 0; id < std::size(caches); ++id) {
    const Cache& cache = caches[id];
    for (const std::uint64_t operation : cache.operations) {
      const std::uint64_t config = id | operation << 8;
      const std::string description = cache.description + ": " + plural[operation];
      events.push_back(
          {cache.name + "-" + plural[operation], "", PERF_TYPE_HW_CACHE, config, description});
      events.push_back({cache.name + "-" + singular[operation] + "-misses", "", PERF_TYPE_HW_CACHE,
                        config | PERF_COUNT_HW_CACHE_RESULT_MISS << 16,
                        description + " that missed"});
    }
  }
}

}  // namespace

const std::vector<GenericEvent>& generic_events() {
  // Never destroyed: regions are reported at exit.
  static const auto* const events = [] {
    auto* all = new std::vector<GenericEvent>(fixed_events());
    add_cache_events(*all);
    return all;
  }();
  return *events;
}

const GenericEvent* find_generic_event(std::string_view name) noexcept {
  if (name.empty()) return nullptr;
  for (const GenericEvent& event : generic_events()) {
    if (equal_ignoring_case(event.name, name) || equal_ignoring_case(event.alias, name)) {
      return &event;
    }
  }
  return nullptr;
}

const GenericEvent* find_generic_event(std::uint32_t type, std::uint64_t config) noexcept {
  for (const GenericEvent& event : generic_events()) {
    if (event.type == type && event.config == config) return &event;
  }
  return nullptr;
}

}  // namespace counters::detail
