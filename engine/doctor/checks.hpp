// Adding findings to a diagnosis.
#pragma once

#include <algorithm>
#include <string>

#include "base/text.hpp"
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

/// For a reason of the form "finding; remedy". `consequence` is added to the finding.
inline void add_reason(v1::Diagnosis& diagnosis, const std::string& name, Check::Outcome outcome,
                       const std::string& reason, const std::string& consequence = "") {
  const std::size_t end = std::min(reason.find("; "), reason.size());
  add_check(diagnosis, name, outcome, printable(reason.substr(0, end) + consequence),
            printable(reason.substr(std::min(end + 2, reason.size()))));
}

}  // namespace counters::engine
