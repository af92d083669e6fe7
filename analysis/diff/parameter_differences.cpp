#include "analysis/diff/parameter_differences.hpp"

#include <fmt/format.h>

#include <optional>
#include <set>

#include "base/text.hpp"
#include "proto/runs.hpp"

namespace counters::analysis {
namespace {

std::optional<std::string> value_of(const v1::CaseSummary& run, const std::string& name) {
  const auto found = run.parameters().find(name);
  return found == run.parameters().end() ? std::nullopt : std::optional(found->second);
}

std::optional<std::string> describe_variable(const std::string& name,
                                             const std::optional<std::string>& before,
                                             const std::optional<std::string>& after) {
  if (!before || !after) {
    return fmt::format("the variable {}: {}", name, before ? "set, then not" : "not set, then set");
  }
  // Digests that were made with two keys say nothing of the values.
  const auto key_of = [](const std::string& digest) { return digest.substr(0, digest.rfind(':')); };
  if (key_of(*before) != key_of(*after)) return std::nullopt;
  return fmt::format("the variable {}: one value, then another", name);
}

}  // namespace

std::map<std::string, std::string> parameter_differences(const v1::CaseSummary& first,
                                                         const v1::CaseSummary& second) {
  std::set<std::string> names;
  for (const v1::CaseSummary* run : {&first, &second}) {
    for (const auto& [name, value] : run->parameters()) names.insert(name);
  }
  const bool is_imported = names.erase("tool") > 0;
  std::map<std::string, std::string> differences;
  for (const std::string& name : names) {
    const std::optional<std::string> before = value_of(first, name);
    const std::optional<std::string> after = value_of(second, name);
    const bool is_setting = name.starts_with(kSettingPrefix);
    const bool is_recorded_by_both =
        first.has_conditions() == second.has_conditions() || is_setting;
    if (before == after || !is_recorded_by_both) continue;
    if (!is_imported && (name == "command" || name == "cores")) continue;
    if (name.starts_with(kVariablePrefix) && (before.value_or("").starts_with(kDigestPrefix) ||
                                              after.value_or("").starts_with(kDigestPrefix))) {
      const auto phrase = describe_variable(name.substr(kVariablePrefix.size()), before, after);
      if (phrase) differences[name] = *phrase;
      continue;
    }
    std::string shown = is_setting ? name.substr(4) : name;
    if (!is_imported && (name == "prepare" || name == "input")) shown = "--" + name;
    differences[name] =
        fmt::format("{}: {}, then {}", shown, shortened(before.value_or("none"), 60),
                    shortened(after.value_or("none"), 60));
  }
  return differences;
}

bool seems_same_program(const v1::CaseSummary& first, const v1::CaseSummary& second) {
  const v1::Conditions& conditions = first.conditions();
  const bool is_one_commit = first.has_revision() && !first.revision().dirty() &&
                             !second.revision().dirty() &&
                             first.revision().commit() == second.revision().commit();
  if (conditions.fingerprint() != second.conditions().fingerprint()) return false;
  if (conditions.fingerprint().empty()) {
    return is_one_commit && parameter_differences(first, second).empty();
  }
  // An interpreter's modules are not in the fingerprint, so where git knows more, it has to agree.
  return conditions.own_executable() || is_one_commit ||
         (!first.has_revision() && !second.has_revision());
}

bool is_same_program(const v1::CaseSummary& first, const v1::CaseSummary& second) {
  return first.conditions().own_executable() && seems_same_program(first, second);
}

}  // namespace counters::analysis
