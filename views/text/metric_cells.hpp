// Metrics as cells of a table, and the notes that those cells need.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

std::string heading_of(const std::string& metric);

/// `±0.4%`: how far the interval reaches from the median. Empty if there is none.
std::string spread_of(const v1::Metric& metric);

/// Whether its host is known to have no PMU.
bool lacks_pmu(const v1::Run& run);

class MetricCells {
 public:
  MetricCells() = default;
  MetricCells(const v1::Run& run, bool is_brief);

  bool is_brief() const { return is_brief_; }
  /// Whether the user named the metric in the run's request.
  bool was_named(const std::string& name) const { return wanted_.contains(name); }
  /// Whether the user named the metric, or the table is not brief. Such a row is always shown.
  bool is_wanted(const std::string& name) const;
  /// Whether to show the metric's row. If it is left out and has no value, notes the reason, unless
  /// that is only that the machine has no PMU.
  bool shows(const std::string& name, const v1::Metric& metric, bool is_informative);

  /// The median behind the mark of its source, or `n/a`.
  std::string cell(const std::string& name, const v1::Metric& metric);
  std::string cell_with_spread(const std::string& name, const v1::Metric& metric);
  /// One line that explains the marks used so far, then why numbers are missing or partial.
  void add_notes(Document& document) const;

 private:
  void note(const std::string& name, const std::string& text);

  bool is_brief_ = false;
  bool lacks_pmu_ = false;  ///< The line about the machine says so, and no note repeats it.
  std::set<std::string> wanted_;
  std::set<std::string_view> marked_;
  std::vector<std::pair<std::string, std::vector<std::string>>> notes_;  ///< Text, and metrics.
  std::map<std::string, std::size_t> places_;  ///< Of each text in `notes_`.
  std::set<std::pair<std::size_t, std::string>> noted_;
};

}  // namespace counters::views
