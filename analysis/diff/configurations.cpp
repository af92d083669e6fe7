#include "analysis/diff/configurations.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace counters::analysis {
namespace {

v1::Output output_of(const v1::CaseSummary& run) {
  return run.has_conditions() ? run.conditions().output() : v1::TO_NULL;
}

const char* output_word(v1::Output output) {
  if (output == v1::TO_NULL) return "null";
  if (output == v1::TO_FILE) return "file";
  return output == v1::TO_CLIENT ? "shown" : "pipe";
}

bool is_silent(const v1::CaseSummary& run) {
  return run.conditions().has_wrote_output() && !run.conditions().wrote_output();
}

std::string cores_of(const v1::CaseSummary& run) {
  const auto found = run.parameters().find("cores");
  return found == run.parameters().end() ? "" : found->second;
}

std::set<std::string> alternating_parameters(const v1::CaseSummaries& history) {
  struct Values {
    std::set<std::string_view> seen;
    std::string_view latest;
    int next_run = 0;
    bool returns = false;

    void add(std::string_view value) {
      if (!seen.insert(value).second && value != latest) returns = true;
      latest = value;
    }
    /// A run without the parameter counts as one with an empty value.
    void skip_to(int run) {
      if (next_run < run) add("");
      next_run = run + 1;
    }
  };
  std::map<std::string_view, Values> parameters;
  for (int run = 0; run < history.summaries_size(); ++run) {
    for (const auto& [name, value] : history.summaries(run).parameters()) {
      parameters[name].skip_to(run);
      parameters[name].add(value);
    }
  }
  std::set<std::string> names;
  for (auto& [name, values] : parameters) {
    values.skip_to(history.summaries_size());
    if (values.returns && 2 * std::ssize(values.seen) <= history.summaries_size() + 1) {
      names.emplace(name);
    }
  }
  return names;
}

}  // namespace

std::optional<std::string> find_other_conditions(const v1::CaseSummary& base,
                                                 const v1::CaseSummary& changed) {
  if (!base.has_conditions() && !changed.has_conditions()) return std::nullopt;
  const v1::CaseSummary& newer = changed.has_conditions() ? changed : base;
  const v1::CaseSummary& other = changed.has_conditions() ? base : changed;
  if (!other.has_conditions() && newer.conditions().parallel() &&
      cores_of(other) != cores_of(newer)) {
    return fmt::format(
        "version 0.1 held this parallel command to {0} of {1} cores; measure that "
        "side again, or this one with --cores {0}",
        cores_of(other), cores_of(newer));
  }
  if (output_of(base) == output_of(changed) || is_silent(base) || is_silent(changed)) {
    return std::nullopt;
  }
  if (!other.has_conditions()) {
    return "version 0.1 sent the output to /dev/null, where a program may skip work; measure that "
           "side again, or this one with --output null";
  }
  return fmt::format("the output went to different places: {} against {}",
                     output_word(output_of(changed)), output_word(output_of(base)));
}

Configurations::Configurations(const v1::CaseSummaries& history)
    : alternating_(alternating_parameters(history)) {
  for (const v1::CaseSummary& run : history.summaries()) {
    if (!run.has_conditions() || run.metrics().empty()) continue;
    if (first_with_conditions_ == nullptr) first_with_conditions_ = &run;
    has_other_outputs_ = has_other_outputs_ || find_other_conditions(*first_with_conditions_, run);
  }
}

Configuration Configurations::of(const v1::CaseSummary& run) const {
  Configuration configuration;
  for (const auto& [name, value] : run.parameters()) {
    if (alternating_.contains(name)) configuration[name] = value;
  }
  if (!run.exit_statuses().empty()) {
    configuration["exit"] = fmt::format("{}", fmt::join(run.exit_statuses(), ","));
  }
  if (first_with_conditions_ == nullptr || run.parameters().contains("tool")) return configuration;
  if (!run.has_conditions() && find_other_conditions(run, *first_with_conditions_)) {
    configuration["counterctl"] = "0.1";
  } else if (has_other_outputs_) {
    configuration["output"] =
        output_word(output_of(run.has_conditions() ? run : *first_with_conditions_));
  }
  return configuration;
}

}  // namespace counters::analysis
