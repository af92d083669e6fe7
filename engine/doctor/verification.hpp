// `doctor --verify`: counts work of a known size in each way that the product counts.
#pragma once

#include <string_view>

#include "counters/v1/service.pb.h"

namespace counters::engine {

/// `counters-worker OPTION TURNS` runs known_loop and ends. It is the command that is counted.
inline constexpr std::string_view kKnownLoopOption = "--known-loop";

/// Takes about a second. Pin the calling thread first, and start no other.
v1::Diagnosis verify_counters();

struct KnownAnswer {
  double expected;
  std::string_view unit;
  double tolerance;  ///< As a share of `expected`.
};

/// OK or FAILED, with both numbers in the finding.
v1::Diagnosis::Check judge_count(const KnownAnswer& answer, double counted);

}  // namespace counters::engine
