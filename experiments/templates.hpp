// Commands with {placeholders}, and the values that --set gives them. Every function throws an
// INVALID Failure for bad input. docs/suites.md describes the syntax.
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

/// Parses `NAME=A,B`, where an item may be a range such as `1..9`. If `settings` already has NAME,
/// the values are appended to it.
void add_setting(Settings& settings, const std::string& text);
void add_value(Settings& settings, const std::string& name, const std::string& value);

/// Every combination of the settings' values. The last setting changes fastest, and the first
/// combination has the first value of each setting.
std::vector<Values> combinations(const Settings& settings, std::size_t most);
/// Text such as `cc=gcc opt=2`. Settings that have only one value are left out.
std::string describe_values(const Settings& settings, const Values& values);

std::set<std::string> placeholders_in(const std::string& text);
std::string expand_text(const std::string& text, const Values& values);

class CommandTemplate {
 public:
  CommandTemplate(const std::string& line, bool shell);
  explicit CommandTemplate(std::vector<std::string> words);

  std::string text() const;
  std::set<std::string> placeholders() const;
  /// Fills in the placeholders. Each value stays within one argument, even in a shell command. Only
  /// {flags} and {NAME...} are split into words.
  v1::Command expand(const Values& values) const;

 private:
  std::vector<std::string> words_;  ///< For a shell command, one element: the whole line.
  bool shell_ = false;
};

}  // namespace counters::experiments
