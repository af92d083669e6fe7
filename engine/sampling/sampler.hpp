// Takes samples of several cases in interleaved rounds, and repeats the disturbed ones. What a
// sample executes is the executor's job.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "analysis/figure.hpp"
#include "engine/surroundings.hpp"
#include "proto/quantities.hpp"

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
  /// Follows a sample that is no warm-up. `recorded` stays at its address.
  virtual void on_recorded(std::size_t /*index*/, v1::Sample& /*recorded*/) {}

  /// May add to the metrics that were just made from the case's samples.
  virtual void on_summarized(std::size_t /*index*/, v1::Case& /*summarized*/) {}
};

inline constexpr std::uint32_t kFewestRounds = 3;

struct Schedule {
  std::optional<std::uint32_t> repeat;  ///< In place of the budget.
  Nanoseconds budget{};
  double least_share = 0;               ///< Of the budget, before a comparison may stop early.
  std::uint32_t most_rounds = 100'000;  ///< Where the budget would allow more.
  std::uint32_t warmup = 0;
  std::uint32_t first_round = 0;
  std::uint64_t seed = 0;  ///< Of the order within each round.
};

/// Says what is being done, and how much of the work lies behind, from 0 to 1.
using ProgressSink = std::function<void(const std::string& activity, double fraction)>;

/// Gets a run with the host, and the cases that have just ended. They outlast a worker's end.
using PartSink = std::function<void(const v1::Run& part)>;

struct SamplingOutcome {
  std::uint32_t next_round = 0;
  /// Why each sample that is in the metrics although it was disturbed would have been set aside.
  std::vector<std::string> kept_disturbances;
  /// The command whose samples seemed disturbed far more often than another's. None was set aside.
  std::optional<std::string> one_sided;
};

/// Appends samples to `cases` and sets their metrics.
SamplingOutcome take_samples(const std::vector<v1::Case*>& cases, Executor& executor,
                             Surroundings& surroundings, const Schedule& schedule,
                             const ProgressSink& progress);

/// The same for commands that are compared with the first. A disturbed sample is set aside with its
/// partner, and without `repeat`, sampling stops as soon as the comparison is decided.
SamplingOutcome take_pairs(const std::vector<v1::Case*>& cases, Executor& executor,
                           Surroundings& surroundings, const Schedule& schedule,
                           const v1::CompareSpec& spec, const ProgressSink& progress);

}  // namespace counters::engine
