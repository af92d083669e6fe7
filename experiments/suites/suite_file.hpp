// A suite as its TOML file gives it, before any placeholder has a value.
#pragma once

#include <optional>

#include "experiments/templates.hpp"

namespace counters::experiments {

struct SuiteEntry {
  std::string name;
  std::string place;  ///< FILE:LINE, for messages.
  std::optional<CommandTemplate> command, setup, prepare, cleanup;
  std::string folder, input;
  Values environment;
  v1::RunSpec settings;  ///< The entry's events, repetitions, timeout, output and `ignore_failure`.
};

struct SuiteFile {
  Settings settings;
  std::vector<SuiteEntry> entries;
};

/// Throws an INVALID Failure that starts with the file and the line.
SuiteFile read_suite_file(const std::string& path);

}  // namespace counters::experiments
