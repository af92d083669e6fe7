// What a machine can count, and the doctor's findings.
#include <fmt/format.h>

#include <fmt/ranges.h>
#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "views/text/views.hpp"

namespace counters::views {
namespace {

using Check = v1::Diagnosis::Check;

/// What a reader of a bug report needs to know, and nothing that identifies the machine.
std::string verified_setting(const v1::Diagnosis& diagnosis) {
  const v1::Host& host = diagnosis.host();
  std::vector<std::string> facts{"counters " + diagnosis.verified_by(), host.architecture()};
  if (host.has_virtual_machine())
    facts.emplace_back(host.virtual_machine() ? "virtual machine" : "bare metal");
  facts.push_back(host.core_pmus().empty()
                      ? "no PMU"
                      : fmt::format("PMU {}", fmt::join(host.core_pmus(), " and ")));
  if (host.has_perf_event_paranoid()) {
    facts.push_back(fmt::format("perf_event_paranoid {}", host.perf_event_paranoid()));
  }
  return fmt::format("{}", fmt::join(facts, ", "));
}

std::string verified_summary(const v1::Diagnosis& diagnosis) {
  const auto count = [&](Check::Outcome outcome) {
    return std::ranges::count(diagnosis.checks(), outcome, &Check::outcome);
  };
  return fmt::format("{} ok, {} limited, {} failed, {} skipped.{}", count(Check::OK),
                     count(Check::LIMITED), count(Check::FAILED), count(Check::SKIPPED),
                     count(Check::FAILED) > 0
                         ? " Do not trust such counts here; please report all of this text."
                         : "");
}

}  // namespace

Document describe(const v1::EventList& list) {
  if (list.events().empty()) return {"No event has such a name."};
  Grid grid{{{"event"}, {"kind"}, {"counted"}, {"description", Column::kWrapped}}};
  std::vector<std::string> reasons;
  for (const v1::EventList::Event& event : list.events()) {
    std::string counted = event.scope() == v1::USER ? "user only" : "yes";
    if (event.has_reason()) {
      auto reason = std::ranges::find(reasons, event.reason());
      if (reason == reasons.end()) reason = reasons.insert(reason, event.reason());
      counted = fmt::format("no ({})", reason - reasons.begin() + 1);
    }
    grid.rows.push_back({event.name(), event.kind(), counted, event.description()});
  }
  Document document{grid};
  if (!reasons.empty()) document.emplace_back("");
  for (std::size_t index = 0; index < reasons.size(); ++index) {
    document.emplace_back(fmt::format("({}) {}", index + 1, reasons[index]));
  }
  return document;
}

Grid records(const v1::EventList& list) {
  Grid grid{{{"name"}, {"kind"}, {"source"}, {"scope"}, {"description"}, {"reason"}}};
  for (const v1::EventList::Event& event : list.events()) {
    grid.rows.push_back({event.name(), event.kind(), v1::Source_Name(event.source()),
                         event.has_scope() ? v1::Scope_Name(event.scope()) : "",
                         event.description(), event.reason()});
  }
  return grid;
}

Document describe(const v1::Diagnosis& diagnosis) {
  const v1::Host& host = diagnosis.host();
  Grid grid{{{"check"}, {"outcome"}, {"finding", Column::kWrapped}}};
  std::string last_remedy;
  for (const Check& check : diagnosis.checks()) {
    grid.rows.push_back({check.name(), boost::to_lower_copy(Check::Outcome_Name(check.outcome())),
                         check.finding()});
    if (check.has_remedy() && check.remedy() != last_remedy)
      grid.rows.push_back({"", "", "fix: " + check.remedy()});
    last_remedy = check.remedy();
  }
  const std::string machine = fmt::format(
      "{}, {} CPUs, Linux {}", host.has_cpu_model() ? host.cpu_model() : host.architecture(),
      host.cpus(), host.kernel());
  if (!diagnosis.has_verified_by()) return {machine, "", grid};
  return {machine, verified_setting(diagnosis), "", grid, "", verified_summary(diagnosis)};
}

Grid records(const v1::Diagnosis& diagnosis) {
  Grid grid{{{"name"}, {"outcome"}, {"finding"}, {"remedy"}}};
  for (const v1::Diagnosis::Check& check : diagnosis.checks()) {
    grid.rows.push_back({check.name(), v1::Diagnosis::Check::Outcome_Name(check.outcome()),
                         check.finding(), check.remedy()});
  }
  return grid;
}

}  // namespace counters::views
