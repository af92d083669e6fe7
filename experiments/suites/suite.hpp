// From a suite's file to what the service is asked to run.
#pragma once

#include <optional>

#include "experiments/suites/suite_file.hpp"

namespace counters::experiments {

struct SuiteOptions {
  std::string file;
  Settings settings;               ///< They take the place of the file's.
  std::vector<std::string> cases;  ///< Parts of names. If any, only the benchmarks that have one.
  /// What it sets of events, repetitions and its `command` takes the place of the file's. With
  /// `compare`, the combinations of the settings are each benchmark's sides.
  v1::RunSpec common;
};

struct Suite {
  v1::SuiteSpec spec;
  std::string folder;  ///< The file's.
};

/// Throws an INVALID Failure that names the line.
Suite load_suite(const SuiteOptions& options);

/// The suite of one benchmark that has no file, in the current folder; `options.file` is ignored.
/// An entry without a name is called by its command, as a command without placeholders would be.
Suite make_suite(SuiteEntry entry, SuiteOptions options);

}  // namespace counters::experiments
