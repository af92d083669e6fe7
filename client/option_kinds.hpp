// The shapes of option that counterctl has, over CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

namespace counters::client {

/// Gets each value given, and may throw Failure.
using Setter = std::function<void(const std::string&)>;

CLI::Option* add_value(CLI::App& app, const std::string& names, const char* type, const char* help,
                       const Setter& set);
/// Takes comma-separated values, and may be repeated.
void add_list(CLI::App& app, const std::string& names, const char* type, const char* help,
              const Setter& add);

}  // namespace counters::client
