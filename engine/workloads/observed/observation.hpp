// Counts the events of a process that runs already. It holds no cores, and repeats nothing.
#pragma once

#include "analysis/evidence/figure.hpp"
#include "counters/process.hpp"
#include "engine/process/observed_process.hpp"

namespace counters::engine {

class Observation {
 public:
  /// Attaches, and starts counting. Throws Failure.
  Observation(v1::RunSpec spec, const ObservedProcess& process);

  /// Ends an interval, and returns it as a case whose only interval it is.
  v1::Case end_interval();
  /// A finished run without a label.
  v1::Run finish() &&;

 private:
  void keep_interval(const Reading& reading);

  v1::Run run_;
  ThreadObserver observer_;
  v1::Interval open_;  ///< The intervals that are being joined, to keep their number bounded.
  std::uint64_t joined_ = 0, stride_ = 1;
};

}  // namespace counters::engine
