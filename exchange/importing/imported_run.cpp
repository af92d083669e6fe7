#include "exchange/importing/imported_run.hpp"

#include <google/protobuf/util/time_util.h>

#include <ctime>

#include "analysis/evidence/plausibility.hpp"
#include "base/text.hpp"
#include "exchange/importing/lines.hpp"
#include "proto/foreign_runs.hpp"

namespace counters::exchange {

ImportedRun::ImportedRun(const std::string& tool, ValueBudget& budget) : budget_(&budget) {
  run_.set_state(v1::DONE);
  run_.mutable_spec()->mutable_imported()->set_tool(tool);
}

void ImportedRun::set_date(const std::string& date) {
  google::protobuf::Timestamp time;
  if (google::protobuf::util::TimeUtil::FromString(date, &time)) {
    *run_.mutable_submitted() = time;
    return;
  }
  for (const char* format : {"%a %b %d %T %Y", "%Y-%m-%d %T", "%Y/%m/%d-%T", "%Y-%m-%dT%T"}) {
    std::tm parts{};
    const char* end = strptime(date.c_str(), format, &parts);
    if (end != nullptr && *end == '\0' && parts.tm_year >= 70) {
      return run_.mutable_submitted()->set_seconds(timegm(&parts));
    }
  }
}

ImportedCase& ImportedRun::add_case(std::string_view name, std::string_view key, std::size_t line) {
  constexpr std::size_t kRoomForNumber = 8;
  constexpr std::size_t kCostOfCase = 10;
  if (name.empty()) throw Malformed(line, "a benchmark has no name");
  if (run_.cases_size() == kMostImportedCases) {
    throw Malformed(line, "the run is past the limit of {} benchmarks", kMostImportedCases);
  }
  budget_->spend(kCostOfCase, line);
  v1::Case& added = *run_.add_cases();
  added.set_name(names_.claim(excerpt(name, kLongestCaseName - kRoomForNumber)));
  added.set_key(keys_.claim(printable(key)));
  return cases_.emplace_back(added, *budget_);
}

v1::Run ImportedRun::finish(const std::function<void(v1::Case&)>& amend) {
  run_.set_id(id_from_pieces([&](const TextSink& sink) {
    sink(fmt::format("{}\t{}\t{}\n", run_.spec().imported().tool(), run_.host().name(),
                     run_.host().cpu_model()));
    // Free each case once it is summarised, before the next one allocates more memory.
    for (; !cases_.empty(); cases_.pop_front()) {
      v1::Case& summarized = cases_.front().summarize();
      if (amend) amend(summarized);
      cases_.front().write_identity(sink);
    }
  }));
  analysis::flag_impossible_counts(run_);
  return std::move(run_);
}

}  // namespace counters::exchange
