// Estimates a cost per execution, and its sampling error.
#pragma once

#include <cstdint>
#include <vector>

namespace counters::profile {

/// What a stack or a function cost on one side. So that memory does not grow with their number,
/// the rounds take turns in kBatches sums.
struct CostSamples {
  static constexpr std::size_t kBatches = 32;

  void add(std::size_t round, std::uint64_t count, double weight);
  /// Adds a time that was measured, not sampled.
  void add_time(std::size_t round, double ns);
  void add(const CostSamples& other);

  double sum() const;
  bool is_empty() const { return by_batch.empty(); }

  std::vector<double> by_batch;  ///< Ends after the last batch with a cost.
  std::uint64_t samples = 0;
  double squared_weights = 0;
  double measured_ns = 0;
};

struct Estimate {
  double mean = 0;
  double error = 0;  ///< Half the width of its interval.
};

class Estimator {
 public:
  /// The intervals of `comparisons` estimates hold all together 19 times in 20.
  explicit Estimator(std::size_t rounds, std::size_t comparisons = 1);

  /// The mean cost per round. Its error is the larger of two estimates: one from the spread between
  /// rounds, and one from the number of samples.
  Estimate estimate(const CostSamples& cost) const;
  /// Estimates `changed` minus `base`, paired by round.
  Estimate difference(const CostSamples& base, const CostSamples& changed) const;

 private:
  std::size_t rounds_, batches_;
  double normal_bound_, student_bound_;
};

/// Whether there are so many samples that a difference could be beyond its error. Only such costs
/// count as comparisons, of which there are at least kFewestComparisons.
bool is_worth_comparing(const CostSamples& base, const CostSamples& changed);
inline constexpr std::size_t kFewestComparisons = 11;

}  // namespace counters::profile
