// Collects another tool's benchmarks into a Run, whatever format they came in.
#pragma once

#include <deque>
#include <functional>
#include <string>

#include "counters/v1/run.pb.h"
#include "exchange/importing/imported_case.hpp"
#include "exchange/importing/unique_names.hpp"

namespace counters::exchange {

class ImportedRun {
 public:
  /// `budget` must outlive the run.
  ImportedRun(const std::string& tool, ValueBudget& budget);
  ImportedRun(const ImportedRun&) = delete;

  v1::Host& host() { return *run_.mutable_host(); }
  /// Accepts RFC 3339, or one of the tools' formats without a time zone, which is taken as UTC. A
  /// date in any other format is ignored.
  void set_date(const std::string& date);
  /// The returned reference stays valid as more cases are added. A name or key that is already in
  /// use gets a number appended.
  ImportedCase& add_case(std::string_view name, std::string_view key, std::size_t line);
  /// Returns the run, with an id that depends on its results alone. `amend` is called for each case
  /// once the case has its metrics, to add what other parts of the file say about them.
  v1::Run finish(const std::function<void(v1::Case&)>& amend = nullptr);

 private:
  v1::Run run_;
  ValueBudget* budget_;
  std::deque<ImportedCase> cases_;
  UniqueNames names_, keys_;
};

}  // namespace counters::exchange
