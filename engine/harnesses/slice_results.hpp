// Makes the result of a slice from what the harness reported, and from how its process ended.
#pragma once

#include "engine/harnesses/harness.hpp"

namespace counters::engine {

/// What a harness reported, in a format that `import` reads.
struct Reported {
  std::vector<v1::Case> cases;
  std::optional<std::string> damage;  ///< Why the rest could not be read.
};
Reported read_reported(std::string text);
/// The same from a file or a folder, which is then removed.
Reported take_reported(const Path& path);

/// Of all the case's repetitions together, weighted by their iterations.
SliceResult result_of(const v1::Case& reported);
/// For a slice of one benchmark, whose case is `own`, or null if it was not reported.
SliceResult result_of(const v1::Case* own, const Reported& reported,
                      const Launcher::Execution& execution);
/// Null if there is none.
const v1::Case* find_reported(const Reported& reported, const std::string& name);
/// Why an execution that hung or failed gave no figures. Empty for any other.
std::optional<std::string> failure_of(const Launcher::Execution& execution);

}  // namespace counters::engine
