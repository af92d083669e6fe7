// What sampling needs of a workload, and how much of it to take.
#pragma once

#include <optional>
#include <vector>

#include "analysis/evidence/figure.hpp"
#include "base/quantities.hpp"

namespace counters::engine {

struct Measurement {
  std::uint32_t calls = 1;
  std::vector<analysis::Figure> figures;  ///< Per call.
  v1::Evidence evidence;
};

class Executor {
 public:
  virtual ~Executor() = default;
  /// Takes one sample of the case with this index. Throws Failure if the workload fails.
  virtual Measurement sample(std::size_t index) = 0;
  /// Follows the warm-up, if there is one. Its time is not part of the budget.
  virtual void on_warmed_up() {}
  /// Follows a sample that is no warm-up. `recorded` stays at its address.
  virtual void on_recorded(std::size_t /*index*/, v1::Sample& /*recorded*/) {}

  /// May add to the metrics that were just made from the case's samples.
  virtual void on_summarized(std::size_t /*index*/, v1::Case& /*summarized*/) {}
};

inline constexpr std::uint32_t kFewestRounds = 3;
/// Cold caches hardly matter in a sample of this length, and every further one is a wait.
inline constexpr Nanoseconds kLongSample = std::chrono::seconds(2);

/// Thrown by sampling if a long first execution was kept as a sample, and the second was much
/// quicker. The first was a warm-up after all, so the caller has to start again without one.
struct FirstWasCold : std::exception {};

struct Schedule {
  std::optional<std::uint32_t> repeat;  ///< In place of the budget.
  Nanoseconds budget{};
  double least_share = 0;               ///< Of the budget, before a comparison may stop early.
  std::uint32_t most_rounds = 100'000;  ///< Where the budget would allow more.
  std::uint32_t warmup = 0;
  /// For one case. If its samples are long, fewer are taken and none is repeated. Nor is the
  /// only one of `repeat` 1.
  bool spares_long_samples = false;
  bool is_warmup_optional = false;  ///< A long first execution is then a sample, not a warm-up.
  std::uint32_t first_round = 0;
  std::uint64_t seed = 0;  ///< Of the order within each round.
};

}  // namespace counters::engine
