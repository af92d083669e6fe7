#include "libcounters/events/topdown.hpp"

namespace counters::detail {
namespace {

// Event 0 with a unit mask, as in the kernel's arch/x86/include/asm/perf_event.h.
constexpr std::uint64_t kEventAndMask = 0xffff;
constexpr std::uint64_t kSlotsCode = 0x0400;
constexpr std::uint64_t kFirstMetricCode = 0x8000;
constexpr std::uint64_t kMetricNumber = 0x0700;

}  // namespace

Topdown topdown_role(const Encoding& encoding, const Pmu* pmu) {
  const std::uint64_t code = encoding.config[0] & kEventAndMask;
  const bool is_slots = code == kSlotsCode;
  const bool is_metric = (code & ~kMetricNumber) == kFirstMetricCode;
  if ((!is_slots && !is_metric) || pmu == nullptr || encoding.type != pmu->type || !pmu->is_core ||
      !pmu->find_alias("slots")) {
    return Topdown::kNone;
  }
  return is_slots ? Topdown::kSlots : Topdown::kMetric;
}

Encoding slots_encoding(const Pmu& pmu) { return {pmu.type, {kSlotsCode}}; }

}  // namespace counters::detail
