// What a machine can count, and the doctor's findings.
#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "formats/views.hpp"

namespace counters::formats {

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
  for (const v1::Diagnosis::Check& check : diagnosis.checks()) {
    grid.rows.push_back({check.name(),
                         boost::to_lower_copy(v1::Diagnosis::Check::Outcome_Name(check.outcome())),
                         check.finding()});
    if (check.has_remedy()) grid.rows.push_back({"", "", "fix: " + check.remedy()});
  }
  return {fmt::format("{}, {} CPUs, Linux {}",
                      host.has_cpu_model() ? host.cpu_model() : host.architecture(), host.cpus(),
                      host.kernel()),
          "", grid};
}

Grid records(const v1::Diagnosis& diagnosis) {
  Grid grid{{{"name"}, {"outcome"}, {"finding"}, {"remedy"}}};
  for (const v1::Diagnosis::Check& check : diagnosis.checks()) {
    grid.rows.push_back({check.name(), v1::Diagnosis::Check::Outcome_Name(check.outcome()),
                         check.finding(), check.remedy()});
  }
  return grid;
}

}  // namespace counters::formats
