// The samples of criterion, which its folder and cargo-criterion's messages spell differently.
#pragma once

#include <string>
#include <vector>

#include "exchange/importing/imported_case.hpp"
#include "exchange/json/json_value.hpp"

namespace counters::exchange {

inline constexpr char kCriterion[] = "criterion";

struct CriterionSamples {
  /// How much one iteration processes.
  struct Work {
    double amount;
    std::string unit;
  };

  JsonValue iterations;  ///< A list, with one count for each sample.
  JsonValue totals;      ///< A list of what those iterations took together.
  std::string unit = "ns";
  std::vector<Work> work;
};

/// Throws Malformed.
void add_criterion_samples(const CriterionSamples& samples, ImportedCase& to);

}  // namespace counters::exchange
