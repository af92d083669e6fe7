// What is particular to Node, the JVM and CPython: how to make each name its code, and how it
// spells those names.
#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace counters::profile {

struct Runtime;

/// The runtime that a name in a perf map is typical of, or null.
const Runtime* runtime_that_names(std::string_view name);

/// Switches the perf maps on for a command, and for whatever it starts.
class RuntimeSwitches {
 public:
  RuntimeSwitches() = default;
  /// `words` are the arguments of the commands.
  RuntimeSwitches(std::vector<std::string> environment, std::string words);

  /// NAME=VALUE, each with the value that the user has set already.
  const std::vector<std::string>& variables() const { return variables_; }
  /// Whether a process wrote its map for these switches alone. Its `words` and `environment` are
  /// empty if it ended before they were read; those of the commands then stand in.
  bool have_caused(const Runtime& runtime, const std::string& words,
                   const std::vector<std::string>& environment) const;

 private:
  std::vector<std::string> variables_, environment_;
  std::string words_;
};

struct GeneratedName {
  std::string function;  ///< The same at every tier of compilation.
  std::string module;    ///< The name of its script, where the runtime gives that.
};

GeneratedName parse_generated_name(std::string_view name);

}  // namespace counters::profile
