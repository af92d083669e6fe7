// From the figures of each sample to a case's record and its metrics.
#pragma once

#include <unordered_map>
#include <vector>

#include "analysis/evidence/figure.hpp"
#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// Of `values`, with the unit, source and note of `kind`; without any, with its reason.
v1::Metric make_metric(const Figure& kind, const std::vector<double>& values);
/// The metric of something that was measured once.
v1::Metric single_metric(const Figure& figure);

class Recorder {
 public:
  /// `recorded` must outlive the recorder.
  explicit Recorder(v1::Case& recorded) : case_(&recorded) {}

  /// Appends a sample with the values that `figures` have. It stays at its address.
  v1::Sample& add(const std::vector<Figure>& figures);

  /// Takes the doubtful zeros of this metric as true, since `counted` shows that the event counts.
  void confirm_zeros(const std::string& name, const v1::Metric& counted);

  /// Sets the case's metrics from the samples that are not set aside. Each takes the weakest source
  /// that any sample had.
  void summarize() const;

 private:
  void settle_zeros();

  v1::Case* case_;
  std::vector<Figure> kinds_;  ///< What is known of each metric, in display order.
  std::unordered_map<std::string, std::size_t> places_;  ///< In `kinds_`, by name.
  /// By metric, the samples whose 0 waits for the event to count.
  std::unordered_map<std::string, std::vector<v1::Sample*>> doubtful_zeros_;
};

}  // namespace counters::analysis
