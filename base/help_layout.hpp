// The layout of both programs' --help. The man pages and shell completion are generated from the
// help, so we cannot use CLI11's layout, which changes from one version to the next.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <map>
#include <string>
#include <vector>

namespace counters {

class HelpLayout : public CLI::FormatterBase {
 public:
  /// The options of this group come last.
  static constexpr const char* kSharedGroup = "Shared options";

  /// `operands` maps a subcommand's name to the end of its usage line, for subcommands whose usage
  /// cannot be derived from their positional arguments.
  explicit HelpLayout(std::size_t column, std::map<std::string, std::string> operands = {})
      : column_(column), operands_(std::move(operands)) {}

  std::string make_help(const CLI::App* app, std::string name, CLI::AppFormatMode) const override {
    std::string positionals, operands, subcommands;
    std::map<std::string, std::string> groups;
    for (const CLI::Option* option : app->get_options()) {
      if (option->nonpositional()) {
        groups[option->get_group()] += entry(option_term(*option), option->get_description());
        continue;
      }
      const std::string term =
          option->get_name(true) + (option->get_expected_max() > 1 ? "..." : "");
      positionals += entry(term, option->get_description());
      operands += option->get_required() ? " " + term : " [" + term + "]";
    }
    for (const CLI::App* command : app->get_subcommands({})) {
      subcommands += entry(command->get_name(), command->get_description());
    }
    if (!subcommands.empty()) operands += " [SUBCOMMAND]";
    if (operands_.contains(app->get_name())) operands = " " + operands_.at(app->get_name());

    std::string help =
        fmt::format("{}\nUsage: {} [OPTIONS]{}\n", app->get_description(), name, operands);
    help += section("Positionals", positionals);
    for (const std::string& group : app->get_groups()) {
      // Newer versions of CLI11 call the default group OPTIONS. An option without a group is
      // hidden.
      if (!group.empty() && group != kSharedGroup)
        help += section(group == "OPTIONS" ? "Options" : group, groups[group]);
    }
    return help + section(kSharedGroup, groups[kSharedGroup]) + section("Subcommands", subcommands);
  }

 private:
  static std::string section(const std::string& heading, const std::string& entries) {
    return entries.empty() ? "" : "\n" + heading + ":\n" + entries;
  }

  static std::string option_term(const CLI::Option& option) {
    std::vector<std::string> names;
    for (const std::string& name : option.get_snames()) names.push_back("-" + name);
    for (const std::string& name : option.get_lnames()) names.push_back("--" + name);
    std::string term = fmt::format("{}", fmt::join(names, ","));
    if (option.get_items_expected_max() == 0) return term;
    term += " " + option.get_type_name();
    if (!option.get_default_str().empty()) term += "=" + option.get_default_str();
    if (option.get_required()) term += " REQUIRED";
    if (!option.get_envname().empty()) term += " (Env:" + option.get_envname() + ")";
    return term;
  }

  /// A term that is too long for its column has the line to itself.
  std::string entry(const std::string& term, const std::string& meaning) const {
    const std::string start = "  " + term;
    if (start.size() + 2 <= column_) return fmt::format("{:<{}}{}\n", start, column_, meaning);
    return fmt::format("{}\n{:<{}}{}\n", start, "", column_, meaning);
  }

  std::size_t column_;
  std::map<std::string, std::string> operands_;
};

}  // namespace counters
