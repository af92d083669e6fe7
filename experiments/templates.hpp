// Commands with {placeholders}, and the values that --set gives them. Everything throws an INVALID
// Failure. docs/suites.md has the spelling.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "counters/v1/spec.pb.h"

namespace counters::experiments {

struct Setting {
  std::string name;
  std::vector<std::string> values;
};
using Settings = std::vector<Setting>;
using Values = std::map<std::string, std::string>;

/// `NAME=A,B`, where an item may be a range such as `1..9`. A name that is there already gains the
/// values.
void add_setting(Settings& settings, const std::string& text);
void add_value(Settings& settings, const std::string& name, const std::string& value);

/// The last setting changes fastest, so the first combination has every first value.
std::vector<Values> combinations(const Settings& settings, std::size_t most);
/// `cc=gcc opt=2`, of the settings that have several values.
std::string describe_values(const Settings& settings, const Values& values);

std::set<std::string> placeholders_in(const std::string& text);
std::string expand_text(const std::string& text, const Values& values);

class CommandTemplate {
 public:
  CommandTemplate(const std::string& line, bool shell);
  explicit CommandTemplate(std::vector<std::string> words);

  std::string text() const;
  std::set<std::string> placeholders() const;
  /// A value stays one argument, even for a shell, but for {flags} and {NAME...}.
  v1::Command expand(const Values& values) const;

 private:
  std::vector<std::string> words_;  ///< For a shell, the line alone.
  bool shell_ = false;
};

}  // namespace counters::experiments
