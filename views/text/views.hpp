// Each result of the service, for people (a Document) and for spreadsheets (records).
#pragma once

#include "counters/v1/profile.pb.h"
#include "counters/v1/service.pb.h"
#include "views/document/document.hpp"

namespace counters::views {

/// A brief table leaves out the rows and notes that tell nothing about this result.
enum class Detail { kBrief, kFull };

/// Without the warnings and the error, which are no results.
Document describe(const v1::Run& run, Detail detail = Detail::kFull);
/// Those two, for a page that is read without the terminal beside it.
Document describe_troubles(const v1::Run& run);
/// Of separate results, without its warnings.
Document describe(const v1::Comparison& comparison);
Document describe(const v1::History& history);
Document describe(const v1::Profile& profile);
Document describe(const v1::RunSummary& summary);
Document describe(const v1::RunList& list);
Document describe(const v1::Imported& imported);
Document describe(const v1::Status& status);
Document describe(const v1::EventList& list);
Document describe(const v1::Diagnosis& diagnosis);

/// A row for each metric of each case, or each row of the run's comparison.
Grid records(const v1::Run& run);
/// A row for each metric of each case, also of comparisons.
Grid records(const v1::RunSet& set);
Grid records(const v1::Comparison& comparison);
Grid records(const v1::History& history);
Grid records(const v1::Profile& profile);
Grid records(const v1::RunSummary& summary);
Grid records(const v1::RunList& list);
Grid records(const v1::Imported& imported);
Grid records(const v1::Status& status);
Grid records(const v1::EventList& list);
Grid records(const v1::Diagnosis& diagnosis);

/// What sets the series apart from others of its host, as in `cc=gcc cores=4`.
std::string configuration_text(const v1::History::Series& series);

/// For each point its commit, or its label where the commit does not tell the runs apart. Empty
/// where neither does. The two points around a change always have names, and different ones.
std::vector<std::string> point_names(const v1::History::Series& series);
/// What was set differently at a change, or that the program was the same. Empty if neither.
std::string change_remark(const v1::History::Change& change);
/// A sentence, or empty if the series has no second mode.
std::string second_mode_text(const v1::History::Series& series);

}  // namespace counters::views
