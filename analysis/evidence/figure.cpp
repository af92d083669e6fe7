#include "analysis/evidence/figure.hpp"

#include "proto/runs.hpp"

namespace counters::analysis {

v1::Source weakest(v1::Source a, v1::Source b) {
  for (const v1::Source source : {v1::UNAVAILABLE, v1::IMPORTED, v1::ESTIMATED, v1::SCALED,
                                  v1::SIMULATED, v1::TRACED, v1::HARDWARE}) {
    if (a == source || b == source) return source;
  }
  return v1::SOFTWARE;  // A clock does not weaken a count: cycles over time is still HARDWARE.
}

v1::Source kind_of(v1::Source source) { return source == v1::SCALED ? v1::HARDWARE : source; }

Figure derive_ipc(const Figure& instructions, const Figure& cycles) {
  Figure ipc{.name = kIpc};
  if (!instructions.value || !cycles.value) {
    ipc.reason = instructions.value ? cycles.reason : instructions.reason;
  } else if (instructions.scope != cycles.scope) {
    ipc.reason = "cycles and instructions have different scopes; give both the same modifier";
  } else if (*cycles.value <= 0) {
    ipc.reason = "no cycles were counted";
  } else {
    ipc.value = *instructions.value / *cycles.value;
    ipc.source = weakest(instructions.source, cycles.source);
    ipc.scope = cycles.scope;
  }
  return ipc;
}

}  // namespace counters::analysis
