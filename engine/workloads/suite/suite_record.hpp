// Makes one run of the runs of a suite's benchmarks.
#pragma once

#include <map>

#include "engine/progress.hpp"

namespace counters::engine {

class SuiteRecord {
 public:
  /// `begun` has the suite's spec, and no cases.
  explicit SuiteRecord(v1::Run begun, PartSink on_part = {})
      : on_part_(std::move(on_part)), run_(std::move(begun)) {}

  void add(const std::string& benchmark, v1::Run part);
  /// `id` is for the comparison.
  v1::Run finish(const std::string& id) &&;

 private:
  void add_failure(const std::string& benchmark, v1::Run& part);

  PartSink on_part_;
  v1::Run run_;
  v1::Comparison comparison_;
  std::map<std::string, std::vector<std::string>> warnings_;  ///< By their code.
  int failures_ = 0;
};

}  // namespace counters::engine
