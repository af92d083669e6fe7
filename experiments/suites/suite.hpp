// Turns a suite's file into the spec that the service is asked to run.
#pragma once

#include <optional>

#include "experiments/suites/suite_file.hpp"

namespace counters::experiments {

struct SuiteOptions {
  std::string file;
  Settings settings;  ///< These override the file's settings of the same name.
  /// If not empty, keeps only the benchmarks whose names contain one of these strings.
  std::vector<std::string> cases;
  /// Options for every benchmark. Any events, repetitions and `command` fields set here override
  /// the file's. If `command.compare` is set, each combination of the settings is one side of each
  /// benchmark.
  v1::RunSpec common;
};

struct Suite {
  v1::SuiteSpec spec;
  std::string folder;  ///< The folder of the suite's file.
};

/// Throws an INVALID Failure that names the line.
Suite load_suite(const SuiteOptions& options);

/// Makes a suite of one benchmark, without a file, to run in the current folder; `options.file` is
/// ignored. An entry without a name is named after its command, as a command without placeholders
/// would be.
Suite make_suite(SuiteEntry entry, SuiteOptions options);

}  // namespace counters::experiments
