// Presents each kind of result in two forms: describe() makes a Document for people, and records()
// makes a Grid for spreadsheets.
#pragma once

#include "counters/v1/bisection.pb.h"
#include "counters/v1/profile.pb.h"
#include "counters/v1/service.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

/// A brief table leaves out the rows and notes that tell nothing about this result.
enum class Detail { kBrief, kFull };

/// Leaves out the run's warnings and error; see describe_troubles.
Document describe(const v1::Run& run, Detail detail = Detail::kFull);
/// The same request's runs on several hosts, with a column for each.
Document describe_side_by_side(const v1::RunSet& set, const std::vector<std::string>& hosts,
                               Detail detail);
/// The run's warnings and error, for a page whose reader does not see standard error.
Document describe_troubles(const v1::Run& run);
/// A comparison of separately measured results, without its warnings.
Document describe(const v1::Comparison& comparison);
Document describe(const v1::Bisection& result);
Document describe(const v1::History& history);
struct ProfileParts {
  bool has_all_threads = false;  ///< Otherwise threads are shown only where waiting matters.
  bool is_by_inclusive = false;  ///< The functions are ranked by their inclusive costs.
};
Document describe(const v1::Profile& profile, ProfileParts parts = {});
Document describe(const v1::RunSummary& summary);
Document describe(const v1::RunList& list);
Document describe(const v1::Imported& imported);
Document describe(const v1::Status& status);
Document describe(const v1::EventList& list);
Document describe(const v1::Diagnosis& diagnosis);

/// A row for each metric of each case, or each row of the run's comparison.
Grid records(const v1::Run& run);
/// A row for each metric of each case, even for a run that has a comparison.
Grid records(const v1::RunSet& set);
Grid records(const v1::Comparison& comparison);
Grid records(const v1::Bisection& result);
Grid records(const v1::History& history);
Grid records(const v1::Profile& profile);
Grid records(const v1::RunSummary& summary);
Grid records(const v1::RunList& list);
Grid records(const v1::Imported& imported);
Grid records(const v1::Status& status);
Grid records(const v1::EventList& list);
Grid records(const v1::Diagnosis& diagnosis);

/// The table of `run --interval`, whose lines are printed as they come.
class IntervalLines {
 public:
  /// For a case that has the figures of its one interval. The first line comes with the headings.
  std::string next(const v1::Case& interval);

 private:
  std::vector<std::string> metrics_;
};

/// The parameters that set the series apart from other series of its host, as in `cc=gcc cores=4`.
std::string configuration_text(const v1::History::Series& series);

/// A name for each point: its commit, or its label where the commit does not tell the runs apart. A
/// name is empty where neither does. The two points around a change always get names, and different
/// ones.
std::vector<std::string> point_names(const v1::History::Series& series);
/// A remark on which parameters differed across the change, and on whether the program was the
/// same. Empty if there is nothing to say.
std::string change_remark(const v1::History::Change& change);
/// A sentence on the series' second mode. Empty if the series has none.
std::string second_mode_text(const v1::History::Series& series);

}  // namespace counters::views
