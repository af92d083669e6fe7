// The kinds of option that counterctl uses, built on CLI11.
#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <string>

#include "counters/v1/service.pb.h"

namespace counters::client {

/// Called with each value that the user gives. May throw Failure.
using Setter = std::function<void(const std::string&)>;

CLI::Option* add_value(CLI::App& app, const std::string& names, const char* type, const char* help,
                       const Setter& set);
/// Takes comma-separated values, and may be repeated.
void add_list(CLI::App& app, const std::string& names, const char* type, const char* help,
              const Setter& add);

/// Any number of positional arguments.
CLI::Option* add_operands(CLI::App& app, const std::string& name, const char* help,
                          std::vector<std::string>& operands);
/// Adds --since and --until.
void add_time_options(CLI::App& app, v1::ListRequest& list);

/// Throws an INVALID Failure if any of `options` was given, saying that it does not apply to
/// `what`.
void refuse_options(const CLI::App& app, std::initializer_list<const char*> options,
                    const char* what);

}  // namespace counters::client
