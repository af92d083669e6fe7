// A run whose benchmarks may each appear many times, as they do if outputs are appended to a file.
#pragma once

#include <map>
#include <string>

#include "exchange/importing/imported_run.hpp"

namespace counters::exchange {

class PooledRun {
 public:
  /// `budget` must outlive the run.
  PooledRun(const std::string& tool, ValueBudget& budget) : run_(tool, budget) {}

  ImportedRun& run() { return run_; }
  bool is_empty() const { return by_key_.empty(); }
  /// The case of that key, which is added if it is new. It is called `name` unless another case
  /// has that name too, and then by its key.
  ImportedCase& case_for(const std::string& name, const std::string& key, std::size_t line);
  /// Says that each sample is one of the tool's summaries. finish() then warns, with this `cause`
  /// and `remedy`, if a benchmark has too few of them for a verdict.
  void expect_few_samples(std::string_view cause, std::string_view remedy = kAppendOutputs);
  v1::Run finish(const std::function<void(v1::Case&)>& amend = nullptr);

 private:
  static constexpr std::string_view kAppendOutputs =
      "append the output of 4 or more runs to one file";

  ImportedRun run_;
  std::map<std::string, ImportedCase*> by_key_;
  std::deque<std::string> names_;  ///< In the order of the cases.
  std::map<std::string, int> name_uses_;
  std::string warning_;
};

}  // namespace counters::exchange
