#include "engine/doctor/verification.hpp"

#include <gtest/gtest.h>

namespace counters::engine {
namespace {

using Check = v1::Diagnosis::Check;

TEST(Verification, ACountBeyondItsToleranceFailsAndBothNumbersAreGiven) {
  const KnownAnswer answer{2'000'000, "instructions", 0.001};
  EXPECT_EQ(judge_count(answer, 2'001'999).outcome(), Check::OK);
  for (const double wrong : {0.0, 1'997'999.0, 2'002'001.0, 0x1p48}) {
    EXPECT_EQ(judge_count(answer, wrong).outcome(), Check::FAILED) << wrong;
  }
  EXPECT_EQ(judge_count(answer, 0).finding(), "0 instructions, expected 2000000 within 0.1%");
}

}  // namespace
}  // namespace counters::engine
