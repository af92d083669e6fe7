// Shared by the doctor's two halves.
#pragma once

#include <string>

#include "counters/v1/service.pb.h"

namespace counters::engine {

using Check = v1::Diagnosis::Check;

inline void add_check(v1::Diagnosis& diagnosis, const std::string& name, Check::Outcome outcome,
                      const std::string& finding, const std::string& remedy = "") {
  Check& check = *diagnosis.add_checks();
  check.set_name(name);
  check.set_outcome(outcome);
  check.set_finding(finding);
  if (!remedy.empty()) check.set_remedy(remedy);
}

}  // namespace counters::engine
