// Collects another tool's figures into a Run, whatever format they came in.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <vector>

#include "analysis/recorder.hpp"
#include "counters/v1/run.pb.h"

namespace counters::exchange {

inline constexpr std::size_t kMostMetrics = 1000;
/// Starts the note of a value that perf extended from a part of the time.
inline constexpr std::string_view kScaledNote = "an estimate: perf scaled it";

/// Has a reason in place of a value that is not finite.
analysis::Figure imported_figure(std::string_view name, std::string_view unit, double value);

/// Hands out each name once, adding " (2)" and so on.
class UniqueNames {
 public:
  std::string claim(const std::string& name);

 private:
  std::map<std::string, int> uses_;
};

/// Bounds the memory that one file can ask for, which its size does not.
class ValueBudget {
 public:
  void spend(std::size_t values, std::size_t line);

 private:
  std::size_t spent_ = 0;
};

class ImportedCase {
 public:
  ImportedCase(v1::Case& recorded, ValueBudget& budget)
      : case_(&recorded), budget_(&budget), recorder_(recorded) {}

  v1::Case& recorded() { return *case_; }
  void set_parameter(std::string_view name, std::string_view value);
  void add_sample(double iterations, std::vector<analysis::Figure> figures, std::size_t line);
  /// A figure of several samples, for a metric that gets no samples of its own.
  void add_summary(const analysis::Figure& figure, std::size_t line);
  /// The first failure stands, and takes the place of all figures.
  void fail(std::string_view why);
  void summarize();

 private:
  void note_metric(const analysis::Figure& figure, std::size_t line);

  v1::Case* case_;
  ValueBudget* budget_;
  analysis::Recorder recorder_;
  std::vector<analysis::Figure> summaries_;
  std::map<std::string, std::string> notes_;  ///< Of every metric.
};

class ImportedRun {
 public:
  /// `budget` must outlive the run.
  ImportedRun(const std::string& tool, ValueBudget& budget);
  ImportedRun(const ImportedRun&) = delete;

  v1::Host& host() { return *run_.mutable_host(); }
  /// RFC 3339, or one of the tools' spellings without a zone, taken as UTC. Others are ignored.
  void set_date(const std::string& date);
  /// The case stays at its address. A name or key that is taken gets a number.
  ImportedCase& add_case(std::string_view name, std::string_view key, std::size_t line);
  /// Without an id, which identify() gives once the run is final.
  v1::Run finish();

 private:
  v1::Run run_;
  ValueBudget* budget_;
  std::deque<ImportedCase> cases_;
  UniqueNames names_, keys_;
};

/// Sets the id from the results alone.
void identify(v1::Run& run);

}  // namespace counters::exchange
