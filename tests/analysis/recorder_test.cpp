#include "analysis/evidence/recorder.hpp"

#include <gmock/gmock.h>

#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

class DoubtfulZeros : public testing::Test {
 protected:
  void add_zeros(int count) {
    while (count-- > 0)
      recorder_.add({{.name = "assists", .reason = "dead?", .is_doubtful_zero = true}});
  }
  v1::Metric summary() {
    recorder_.summarize();
    return metric_of(case_, "assists");
  }

  v1::Case case_;
  Recorder recorder_{case_};
};

TEST_F(DoubtfulZeros, AloneGiveNoFigure) {
  add_zeros(9);
  recorder_.confirm_zeros("assists", v1::Metric());
  EXPECT_FALSE(summary().has_median());
  EXPECT_EQ(summary().reason(), "dead?");
}

TEST_F(DoubtfulZeros, StandOnceAnySampleHasCounted) {
  add_zeros(6);
  recorder_.add({{"assists", "", 5, v1::HARDWARE}});
  add_zeros(3);
  EXPECT_EQ(summary().samples(), 10U);
  EXPECT_EQ(summary().median(), 0);
  EXPECT_EQ(summary().mean(), 0.5);
  EXPECT_FALSE(summary().has_note());
}

TEST_F(DoubtfulZeros, StandIfTheEventCountedInAnotherCase) {
  add_zeros(3);
  recorder_.confirm_zeros("assists", single_metric({"assists", "", 5, v1::HARDWARE, v1::USER}));
  EXPECT_EQ(summary().samples(), 3U);
  EXPECT_EQ(summary().scope(), v1::USER);
}

}  // namespace
}  // namespace counters::analysis
