#include "configurations.hpp"

namespace counters::analysis {

std::set<std::string> alternating_parameters(const v1::CaseSummaries& history) {
  std::set<std::string> names;
  for (const v1::CaseSummary& run : history.summaries()) {
    for (const auto& [name, value] : run.parameters()) names.insert(name);
  }
  std::erase_if(names, [&](const std::string& name) {
    std::set<std::string_view> values;
    std::string_view latest;
    bool returns = false;
    for (const v1::CaseSummary& run : history.summaries()) {
      const auto found = run.parameters().find(name);
      const auto value = found == run.parameters().end() ? std::string_view() : found->second;
      if (!values.insert(value).second && value != latest) returns = true;
      latest = value;
    }
    return !returns || 2 * std::ssize(values) > history.summaries_size() + 1;
  });
  return names;
}

Configuration configuration_of(const google::protobuf::Map<std::string, std::string>& parameters,
                               const std::set<std::string>& alternating) {
  Configuration configuration;
  for (const std::string& name : alternating) {
    if (const auto found = parameters.find(name); found != parameters.end()) {
      configuration[name] = found->second;
    }
  }
  return configuration;
}

}  // namespace counters::analysis
